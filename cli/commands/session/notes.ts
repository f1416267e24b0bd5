import { UserError } from "../../../core/base/errors";
import { MAX_NOTES, writeNotes } from "../../../core/organise/notes";
import type { NotesJson } from "../../../core/query/attached";
import { queryNotes } from "../../../core/query/attached";
import { findSession } from "../../../core/query/find-session";
import type { Workspace } from "../../../core/store/workspace";
import { resolve } from "../../../git/platform/paths";
import { command, exclusive, openConfigured, UsageError } from "../../framework/command";
import { nameSessionById } from "../../render/session-name";
import { editText } from "../../terminal/editor";
import { readInput } from "../../terminal/input";
import { inert, type Ui } from "../../terminal/ui";

/** A character takes up to four bytes. */
const MAX_KIB = Math.ceil((MAX_NOTES * 4) / 1024);

function parseVersion(text = "0"): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new UsageError(`--version takes the number that \`session notes\` gave, not "${text}".`);
}

async function edit(workspace: Workspace, notes: NotesJson, ui: Ui): Promise<NotesJson> {
  const text = await editText(workspace.host, notes.text, "notes.md");
  try {
    return text === notes.text ? notes : writeNotes(workspace, notes.session, { text, version: notes.version });
  } catch (error) {
    if (error instanceof UserError) ui.remark(`Your text, which was not saved:\n${text}`);
    throw error;
  }
}

export default command({
  usage: "\n(--set TEXT | --file FILE) [--version N]\n--edit",
  details:
    `Notes hold up to ${MAX_NOTES} characters. A write replaces them, and names the version that it read: if someone\n` +
    "has written since, it fails. A fork starts with none.",
  maxArgs: 0,
  options: {
    set: { value: "TEXT", help: "Write this text; an empty one clears them" },
    file: { value: "FILE", help: "Write this file's text (- for stdin)" },
    version: { value: "N", help: "The version that you read (default: 0, for notes that were never written)" },
    edit: { help: "Change them in $VISUAL or $EDITOR" },
  },
  examples: ["mendcode session notes", "mendcode session notes --set 'Left to do: retries' --version 2"],
  async run({ host, ui, flags }) {
    exclusive(flags, "set", "file", "edit");
    const { set, file } = flags;
    if (flags.version !== undefined && set === undefined && file === undefined)
      throw new UsageError("--version goes with --set or --file.");
    const version = parseVersion(flags.version);
    const workspace = await openConfigured(host);
    const text =
      file === undefined
        ? set
        : readInput(file === "-" ? undefined : resolve(host.cwd, file), MAX_KIB, "Shorten the notes.").toString();
    const old = queryNotes(findSession(workspace.repository, flags.session));
    if (text === undefined && !flags.edit) {
      ui.result(old, () => (old.text ? [inert(old.text.replace(/\r?\n$/, ""))] : []));
      ui.hint(
        `${old.text ? "This is" : "They are empty, at"} version ${old.version}. Write with --edit, or with --set TEXT --version ${old.version}.`,
      );
      return;
    }
    const notes =
      text === undefined ? await edit(workspace, old, ui) : writeNotes(workspace, old.session, { text, version });
    ui.result(notes, () => [
      `The notes of session ${nameSessionById(workspace.repository, notes.session)} are ${notes === old ? "still" : "now"} at version ${notes.version}.`,
    ]);
  },
});
