/** The command of one of our hooks, as it stands in an agent's settings. */
import { shellWord } from "../../base/shell-words";

/**
 * Stricter than a shell needs: a path with `@` is quoted. Codex approves a hook by a hash of its command, so quoting
 * one path differently would turn its hooks off until the user approved them again.
 */
const UNQUOTED_IN_SH = /^[\w/.+-]+$/;
/** Such a path starts its program in PowerShell, in `cmd.exe` and in git's bash alike. */
const UNQUOTED_ON_WINDOWS = /^[A-Z]:[\w/.@~-]+$/;
/** PowerShell takes each of these for a single quote. */
const POWERSHELL_QUOTE = /['‘’‚‛]/g;

/** What an agent allows in a hook's entry. */
export interface CommandSyntax {
  /** The command is only the program and its words, for an agent that may make it part of a pipeline. */
  isBare?: boolean;
  /** On Windows: the entry can list `args`, and then needs no shell. Or it has to name PowerShell to get it. */
  onWindows?: "takes_args" | "names_shell";
}

export interface HookCommand {
  command: string;
  args?: string[];
  shell?: "powershell";
}

export function hookCommand(
  program: string,
  args: string[],
  shell: "sh" | "powershell",
  { isBare, onWindows }: CommandSyntax,
): HookCommand {
  const words = args.join(" ");
  if (shell === "sh") {
    const quoted = shellWord(program, UNQUOTED_IN_SH);
    // Without `test -x`, the command would exit 127 once mendcode is uninstalled, and Gemini CLI would then deny every
    // prompt.
    return { command: `${isBare ? "" : `test -x ${quoted} || exit 0; exec `}${quoted} ${words}` };
  }
  if (onWindows === "takes_args") return { command: program, args };
  if (UNQUOTED_ON_WINDOWS.test(program)) return { command: `${program} ${words}` };
  const command = `& '${program.replace(POWERSHELL_QUOTE, "$&$&")}' ${words}`;
  return onWindows === "names_shell" ? { command, shell } : { command };
}

/** The program of an entry that `hookCommand` may have written for this agent, on any system. */
export function programOfHook(
  { command, args }: { command?: unknown; args?: unknown },
  agent: string,
): string | undefined {
  const words = ` hook ${agent}(?: --global)?(?: --before-calls)?$`;
  if (Array.isArray(args)) return new RegExp(`^${words}`).test(` ${args.join(" ")}`) ? String(command) : undefined;
  const inPowerShell = new RegExp(`^& '(.*)'${words}`).exec(String(command))?.[1];
  if (inPowerShell) return inPowerShell.replace(/(['‘’‚‛])\1/g, "$1");
  const inSh = new RegExp(`^(?:test -x .* \\|\\| exit 0; exec )?('.*'|\\S+)${words}`).exec(String(command))?.[1];
  return inSh?.replace(/^'|'$/g, "").replaceAll("'\\''", "'");
}

/** A quick look at a settings file's text, without parsing it. */
export function mentionsHook(text: string, agent: string): boolean {
  return text.includes(` hook ${agent}`) || new RegExp(`"hook",\\s*"${agent}"`).test(text);
}
