import { type Environment, findHome } from "../../../git/base/environment";
import { shortHash } from "../../../git/base/short-hash";
import { OWN_PROGRAM } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import type { Workspace } from "../../store/workspace";
import type { AgentSetup, Installation, SetupResult } from "./adapter";
import { OwnFile } from "./own-file";

/** A script that an agent loads from the worktree, or from the user's folder. It names mendcode in a line `const PROGRAM = "…";`. */
export interface Extension extends Pick<AgentSetup, "nextStep" | "mcp"> {
  path: string;
  /** Where the user's own copy goes: the agent's folder, and the path in it. */
  usersPath(env: Environment): [folder: string, path: string];
  /** The agent's word for such a script, such as "plugin". */
  what: string;
  textFor(program: string, isUsers: boolean): string;
  /** The `shortHash` of each released text that still records, taken with its `PROGRAM` line emptied. */
  released: readonly string[];
  approval?(workspace: Workspace): string | undefined;
}

const PROGRAM_LINE = /^const PROGRAM = (".*");$/m;

function programIn(text: string): string {
  try {
    return JSON.parse(PROGRAM_LINE.exec(text)?.[1] ?? "");
  } catch {
    // The file was edited, so it counts as incomplete and is written anew for this binary.
    return OWN_PROGRAM;
  }
}

export function extensionSetup(extension: Extension): AgentSetup {
  const { path, usersPath, what, textFor, released, approval, nextStep, mcp } = extension;
  const projects = ({ repository }: Workspace) => new OwnFile(repository, path);
  const users = (env: Environment) => {
    const [root, inside] = usersPath(env);
    return new OwnFile({ root }, inside);
  };
  const install = (file: OwnFile, text: string): SetupResult => {
    if (!file.isUsers()) return { file: file.path, changed: file.write(text) };
    throw new UserError(
      "invalid_input",
      `${file.path} was not written by mendcode, so it was left alone.`,
      "Rename it, then run the command again.",
    );
  };
  const remove = (file: OwnFile): SetupResult => ({ file: file.path, changed: file.remove() });
  const inspect = (file: OwnFile, isUsers: boolean): Installation | undefined => {
    const text = file.read();
    if (text === undefined) return undefined;
    const program = programIn(text);
    const isComplete =
      text === textFor(program, isUsers) || released.includes(shortHash(text.replace(PROGRAM_LINE, "")));
    return { file: file.path, program, isComplete };
  };
  return {
    nextStep,
    mcp,
    files: (workspace) => [{ file: projects(workspace).path, what }],
    install: (workspace, program) => install(projects(workspace), textFor(program, false)),
    remove: (workspace) => remove(projects(workspace)),
    inspect(workspace) {
      const found = inspect(projects(workspace), false);
      return found && { ...found, approval: approval?.(workspace) };
    },
    user: {
      files: (env) => [{ file: users(env).path, what }],
      install: (env, program) => install(users(env), textFor(program, true)),
      remove: (env) => remove(users(env)),
      inspect: ({ env }) => (findHome(env) === undefined ? undefined : inspect(users(env), true)),
    },
  };
}
