import { shortHash } from "../../../git/base/short-hash";
import { UserError } from "../../base/errors";
import type { Workspace } from "../../store/workspace";
import type { AgentSetup } from "./adapter";
import { OwnFile } from "./own-file";

/** A script that an agent loads from the worktree. It names mendcode in a line `const PROGRAM = "…";`. */
export interface Extension extends Pick<AgentSetup, "nextStep" | "mcp"> {
  path: string;
  /** The agent's word for such a script, such as "plugin". */
  what: string;
  textFor(program: string): string;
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
    return process.execPath;
  }
}

export function extensionSetup({ path, what, textFor, released, approval, nextStep, mcp }: Extension): AgentSetup {
  const fileIn = ({ repository }: Workspace) => new OwnFile(repository, path);
  return {
    nextStep,
    mcp,

    files: (workspace) => [{ file: fileIn(workspace).path, what }],

    install(workspace, program) {
      const file = fileIn(workspace);
      if (file.isUsers()) {
        throw new UserError(
          "invalid_input",
          `${file.path} was not written by mendcode, so it was left alone.`,
          "Rename it, then run `mendcode init` again.",
        );
      }
      return { file: file.path, changed: file.write(textFor(program)) };
    },

    remove(workspace) {
      const file = fileIn(workspace);
      return { file: file.path, changed: file.remove() };
    },

    inspect(workspace) {
      const file = fileIn(workspace);
      const text = file.read();
      if (text === undefined) return undefined;
      const program = programIn(text);
      const isComplete = text === textFor(program) || released.includes(shortHash(text.replace(PROGRAM_LINE, "")));
      return { file: file.path, program, isComplete, approval: approval?.(workspace) };
    },
  };
}
