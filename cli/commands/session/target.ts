import { UsageError } from "../../framework/command";

/** The session that is named by the argument or by --session. Undefined for the current one. */
export function targetOf(flags: { session?: string }, typed: string | undefined): string | undefined {
  if (typed !== undefined && flags.session !== undefined && typed !== flags.session)
    throw new UsageError("Name the session once: as an argument, or with --session.");
  return typed ?? flags.session;
}

/** The same for a command that takes several. */
export function targetsOf(flags: { session?: string }, typed: readonly string[]): (string | undefined)[] {
  return typed.length === 0 ? [flags.session] : typed.map((name) => targetOf(flags, name));
}
