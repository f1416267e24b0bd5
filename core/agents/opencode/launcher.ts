import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { UserError } from "../../base/errors";
import { preview } from "../../base/text";
import type { AgentLauncher, Place } from "../shared/adapter";
import { sessionFile } from "./session-file";

/**
 * Runs one of opencode's commands, since only opencode itself may write to its database. Any such command may begin to
 * install packages in the config folders and exit with their lock held, which stalls the next start for a minute. So
 * the command is shown no project config, and keeps its locks in a scratch folder. `--pure` loads no plugin.
 */
function runOpencode({ directory, env }: Place, argsIn: (scratch: string) => string[]) {
  const program = Bun.which("opencode", { PATH: env.PATH ?? "" });
  if (!program) throw new UserError("not_found", "opencode is not on PATH.", "Install it, or name another agent.");
  const scratch = mkdtempSync(`${tmpdir()}/mendcode-`);
  try {
    const { success, stdout, stderr } = Bun.spawnSync([program, ...argsIn(scratch), "--pure"], {
      cwd: directory,
      env: { ...env, PWD: directory, NO_COLOR: "1", OPENCODE_DISABLE_PROJECT_CONFIG: "1", XDG_STATE_HOME: scratch },
      stdin: "ignore",
    });
    return { success, stdout: stdout.toString(), stderr: stderr.toString() };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export const launcher: AgentLauncher = {
  rebuild(turns, place) {
    const session = sessionFile(turns, place.directory);
    const { success, stdout, stderr } = runOpencode(place, (scratch) => {
      writeFileSync(`${scratch}/session.json`, JSON.stringify(session));
      return ["import", `${scratch}/session.json`];
    });
    if (success && stdout.includes(session.info.id)) return { nativeId: session.info.id };
    throw new UserError(
      "invalid_input",
      `opencode could not import the conversation: ${preview(stderr || stdout, 400)}`,
      "Check that opencode starts here, or name another agent.",
    );
  },

  canContinue({ nativeId }, place) {
    if (!/^\w+$/.test(nativeId)) return false;
    // A session's tools work in the folder that it was made in, wherever it is opened.
    const query = `select directory from session where id = '${nativeId}'`;
    const { success, stdout } = runOpencode(place, () => ["db", query, "--format", "json"]);
    return success && stdout.includes(JSON.stringify(place.directory));
  },

  argv: ({ nativeId, isEmpty, readOnly }) => [
    "opencode",
    ...(nativeId && !isEmpty ? ["--session", nativeId] : []),
    ...(readOnly ? ["--agent", "plan"] : []),
  ],

  // Our plugin rewinds the conversation when it sees `rewindBefore` in the answer.
  rewind: () => true,

  headless: async () => (await import("./headless")).headless,
};
