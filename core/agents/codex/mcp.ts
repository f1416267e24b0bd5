/** Codex keeps its servers in TOML. Ours is a marked block at the end, so that the rest is never rewritten. */

import { lstatIfPresent, readIfPresent, removeIfEmpty, removeIfPresent } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import { SENDING_VARIABLE } from "../../base/variables";
import type { Workspace } from "../../store/workspace";
import type { McpSetup } from "../shared/adapter";
import { fieldsOf, stringOf } from "../shared/fields";
import { setExcluded } from "../shared/local-excludes";
import { OWN_MARK } from "../shared/own-file";
import { writeInPlace } from "../shared/settings-file";

const CONFIG = ".codex/config.toml";
const START = `# ${OWN_MARK} --mcp`;
const END = "# End of what mendcode wrote";
const BLOCK = new RegExp(`\\n?${START}\\r?\\n[^]*?${END}(?:\\r?\\n|$)`);

/** Codex passes a server only a few environment variables, and the ones that its entry names. */
const VARIABLES = [SENDING_VARIABLE, "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

const file = ({ repository }: Workspace) => `${repository.root}/${CONFIG}`;
/**
 * Latin-1 maps each byte to one character, so the rest of the file is written back unchanged, whatever its encoding.
 */
const read = (workspace: Workspace) => readIfPresent(file(workspace))?.toString("latin1") ?? "";
const write = (workspace: Workspace, text: string) => writeInPlace(file(workspace), Buffer.from(text, "latin1"));

function serversIn(workspace: Workspace, text: string) {
  try {
    return fieldsOf(fieldsOf(Bun.TOML.parse(Buffer.from(text, "latin1").toString())).mcp_servers);
  } catch {
    const message = `${file(workspace)} was left as it is: it is not TOML that a server can be added to.`;
    throw new UserError("invalid_input", message, "Correct the file, then run this again.");
  }
}

export const mcp: McpSetup = {
  file,

  has: (workspace) => BLOCK.test(read(workspace)),

  add(workspace, program) {
    const before = read(workspace);
    if (!BLOCK.test(before) && serversIn(workspace, before).mendcode) return false;
    const table = [`command = ${JSON.stringify(program)}`, 'args = ["mcp"]', `env_vars = ${JSON.stringify(VARIABLES)}`];
    const block = Buffer.from(["", START, "[mcp_servers.mendcode]", ...table, END, ""].join("\n")).toString("latin1");
    const text = BLOCK.test(before) ? before.replace(BLOCK, () => block) : before + block;
    if (text === before) return false;
    serversIn(workspace, text);
    if (!lstatIfPresent(file(workspace))) setExcluded(workspace.repository, CONFIG, true);
    write(workspace, text);
    return true;
  },

  remove(workspace) {
    setExcluded(workspace.repository, CONFIG, false);
    const before = read(workspace);
    if (!BLOCK.test(before)) return false;
    // We added the line end before the block. It goes too, unless that would join two of the user's lines.
    const text = before.replace(BLOCK, (block, at) =>
      at > 0 && before[at - 1] !== "\n" && at + block.length < before.length ? "\n" : "",
    );
    const path = file(workspace);
    if (text !== "") write(workspace, text);
    else {
      removeIfPresent(path);
      removeIfEmpty(dirname(path));
    }
    return true;
  },

  conversationIn(meta) {
    const { threadId, "x-codex-turn-metadata": turn } = fieldsOf(meta);
    return stringOf(fieldsOf(turn).session_id) || stringOf(threadId);
  },
};
