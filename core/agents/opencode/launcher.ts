import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { platform } from "../../../git/platform/current";
import { isSamePath, nativePath } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import { preview } from "../../base/text";
import type { AgentLauncher, Place } from "../shared/adapter";
import { directoryOf } from "./database";
import { sessionFile, withoutClaudesThinking } from "./session-file";
import type { Variant } from "./variant";

/**
 * Runs one of the agent's commands, since only the agent may write to its database. Any such command may begin to
 * install packages in the config folders and exit with their lock held, which stalls the next start for a minute. So
 * the command is shown no project config, and keeps its locks in a scratch folder. `--pure` loads no plugin.
 */
function runAgent(variant: Variant, { directory, env }: Place, argsIn: (scratch: string) => string[]) {
  const program = Bun.which(variant.name, { PATH: env.PATH ?? "" });
  if (!program)
    throw new UserError("not_found", `${variant.name} is not on PATH.`, "Install it, or name another agent.");
  const scratch = mkdtempSync(`${tmpdir()}/mendcode-`);
  try {
    const { success, stdout, stderr } = Bun.spawnSync([program, ...argsIn(scratch), "--pure"], {
      cwd: directory,
      env: {
        ...env,
        ...variant.env,
        ...variant.importEnv,
        PWD: directory,
        NO_COLOR: "1",
        [`${variant.prefix}_DISABLE_PROJECT_CONFIG`]: "1",
        XDG_STATE_HOME: scratch,
      },
      stdin: "ignore",
    });
    return { success, stdout: stdout.toString(), stderr: stderr.toString() };
  } finally {
    platform.removeTree(scratch);
  }
}

export function launcherOf(variant: Variant): AgentLauncher {
  return {
    rebuild(turns, place) {
      const accepted = variant.dropsStaleThinking ? turns : turns.map(withoutClaudesThinking);
      const session = sessionFile(accepted, place.directory, variant.name);
      const { success, stdout, stderr } = runAgent(variant, place, (scratch) => {
        writeFileSync(`${scratch}/session.json`, JSON.stringify(session));
        return ["import", `${scratch}/session.json`];
      });
      if (success && stdout.includes(session.info.id)) return { nativeId: session.info.id };
      throw new UserError(
        "invalid_input",
        `${variant.title} could not import the conversation: ${preview(stderr || stdout, 400)}`,
        `Check that ${variant.name} starts here, or name another agent.`,
      );
    },

    canContinue({ nativeId }, place) {
      if (!/^\w+$/.test(nativeId)) return false;
      // A session's tools work in the folder that it was made in, wherever it is opened.
      const directory = directoryOf(variant, place.env, nativeId);
      if (directory !== undefined) return isSamePath(directory, place.directory);
      // A preview build keeps its database under another name. Asking takes seconds, so it comes second.
      const query = `select directory from session where id = '${nativeId}'`;
      const { success, stdout } = runAgent(variant, place, () => ["db", query, "--format", "json"]);
      return (
        success && [place.directory, nativePath(place.directory)].some((path) => stdout.includes(JSON.stringify(path)))
      );
    },

    argv: ({ nativeId, isEmpty, readOnly }) => [
      variant.name,
      ...(nativeId && !isEmpty ? ["--session", nativeId] : []),
      ...(readOnly ? ["--agent", "plan"] : []),
    ],

    // Our plugin rewinds the conversation when it sees `rewindBefore` in the answer.
    rewind: () => true,

    headless: async () => (await import("./headless")).headlessOf(variant),
  };
}
