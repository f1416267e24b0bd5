import { UserError } from "../../../core/base/errors";
import { preview } from "../../../core/base/text";
import { MAX_NOTES, writeNotes } from "../../../core/organise/notes";
import type { NotesJson } from "../../../core/query/attached";
import { queryNotes } from "../../../core/query/attached";
import { findSession } from "../../../core/query/find-session";
import { queryNoteHistory, queryNotesAt } from "../../../core/query/note-versions";
import type { Journal } from "../../../core/store/journal";
import type { Workspace } from "../../../core/store/workspace";
import { resolve } from "../../../git/platform/paths";
import { command, exclusive, openConfigured, UsageError } from "../../framework/command";
import { nameSessionById } from "../../render/session-name";
import { editText } from "../../terminal/editor";
import { readInput } from "../../terminal/input";
import { showTime, table } from "../../terminal/text";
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

function printNotes(ui: Ui, notes: NotesJson, latest: number): undefined {
  const { text, version } = notes;
  ui.result(notes, () => (text ? [inert(text.replace(/\r?\n$/, ""))] : []));
  const which = `${text ? "This is" : "They are empty, at"} version ${version}`;
  ui.hint(
    version === latest
      ? `${which}. Write with --edit, or with --set TEXT --version ${latest}.`
      : `${which} of ${latest}. To bring it back, pipe it to \`mendcode session notes --file - --version ${latest} -s ${notes.session}\`.`,
  );
}

function printHistory(ui: Ui, journal: Journal): undefined {
  const { dim, yellow } = ui.colors;
  const history = queryNoteHistory(journal);
  const rows = history.versions.map(({ version, at, text }) => [
    yellow(String(version)),
    dim(showTime(at)),
    inert(preview(text, 60)) || dim("(empty)"),
  ]);
  ui.result(history, () => (rows.length > 0 ? table(rows) : ["The notes have never been written."]));
  if (rows.length > 0) ui.hint("Read one with --version N.");
}

export default command({
  usage: "[--version N | --history]\n(--set TEXT | --file FILE) [--version N]\n--edit",
  details:
    `Notes hold up to ${MAX_NOTES} characters. A write replaces them, and names the version that it read: if someone\n` +
    "has written since, it fails. A fork starts with none.",
  maxArgs: 0,
  options: {
    set: { value: "TEXT", help: "Write this text; an empty one clears them" },
    file: { value: "FILE", help: "Write this file's text (- for stdin)" },
    version: {
      value: "N",
      help: "Print this version. With a write, the version that you read (default: 0, for notes never written)",
    },
    history: { help: "List the versions, newest first" },
    edit: { help: "Change them in $VISUAL or $EDITOR" },
  },
  examples: [
    "mendcode session notes",
    "mendcode session notes --version 1",
    "mendcode session notes --set 'Left to do: retries' --version 2",
  ],
  async run({ host, ui, flags }) {
    exclusive(flags, "set", "file", "edit", "history");
    exclusive(flags, "version", "edit", "history");
    const { set, file } = flags;
    const version = parseVersion(flags.version);
    const workspace = await openConfigured(host);
    const text =
      file === undefined
        ? set
        : readInput(file === "-" ? undefined : resolve(host.cwd, file), MAX_KIB, "Shorten the notes.").toString();
    const journal = findSession(workspace.repository, flags.session);
    if (flags.history) return printHistory(ui, journal);
    const old = queryNotes(journal);
    if (text === undefined && !flags.edit)
      return printNotes(ui, flags.version === undefined ? old : queryNotesAt(journal, version), old.version);
    const notes =
      text === undefined ? await edit(workspace, old, ui) : writeNotes(workspace, old.session, { text, version });
    ui.result(notes, () => [
      `The notes of session ${nameSessionById(workspace.repository, notes.session)} are ${notes === old ? "still" : "now"} at version ${notes.version}.`,
    ]);
  },
});
