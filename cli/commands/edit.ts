import { decodeText, preview } from "../../core/base/text";
import type { Item } from "../../core/model/transcript";
import { type AttachmentRevised, reviseAttachment } from "../../core/resume/attachments";
import { editablePartsJson } from "../../core/resume/json";
import { selectItems } from "../../core/resume/messages";
import { requireEditable, revise, revisionOf, sessionToRevise, textPartOf } from "../../core/resume/revise";
import { ownName } from "../../core/store/attachments";
import { findTurn } from "../../core/store/find-turn";
import { readTranscript } from "../../core/store/turn-commit";
import { command, exclusive, openConfigured, UsageError, wholeNumber } from "../framework/command";
import { gist } from "../render/agent-text";
import { editText } from "../terminal/editor";
import { readInput } from "../terminal/input";
import { showBytes, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const MAX_KIB = 1024;
const SPEAKERS: Record<string, string> = { user_message: "prompt", agent_message: "reply" };

function summaryOf({ text, tool }: Item): string {
  return inert(tool ? `${preview(`${tool.name} ${gist(tool.input)}`, 40)} → ${preview(text, 40)}` : preview(text, 80));
}

function attachmentRows({ attachments = [] }: Item, { dim }: Colors): string[][] {
  return attachments.map((file) => [
    "",
    dim("file"),
    `${inert(preview(ownName(file)))} ${dim(`(${showBytes(file.bytes)})`)}`,
  ]);
}

function attachmentLine({ attachment, renamedTo, turn, revision }: AttachmentRevised): string {
  const done = renamedTo === undefined ? `Removed ${attachment}` : `Renamed ${attachment} to ${renamedTo}`;
  return `${inert(done)} in turn ${turn}. Now at revision ${revision}.`;
}

function readText(file: string): string {
  const content = readInput(file === "-" ? undefined : file, MAX_KIB, "Shorten the text.");
  return decodeText(content, file).replace(/\r?\n$/, "");
}

export default command({
  usage:
    "[TURN]\nTURN MESSAGE[.PART] [--text TEXT | --file FILE | --delete] [--expect-revision N]\nTURN MESSAGE[.PART] --attachment NAME (--delete | --rename NAME)",
  details:
    "With no message, lists those of the turn. With no new text, opens your editor. A tool call's text is its result,\n" +
    "and the two are deleted together. Files are not touched, and the original stays in the journal.\n" +
    "It needs `edit: { enabled: true }` in the config.",
  maxArgs: 2,
  options: {
    text: { value: "TEXT", help: "The new text" },
    file: { value: "FILE", help: "Read the new text from FILE, or from stdin for -" },
    delete: { help: "Delete the message or part, or with --attachment only that" },
    attachment: { value: "NAME", help: "Change this attachment of the message, by its name or its number from 1" },
    rename: { value: "NAME", help: "The attachment's new name" },
    "expect-revision": { value: "N", help: "Change nothing unless the session is still at this revision" },
  },
  examples: [
    "mendcode edit 3",
    "mendcode edit 3 2.1 --delete",
    'mendcode edit 3 1 --text "Use the v2 API"',
    "mendcode edit 3 1 --attachment old.log --delete",
  ],
  async run({ host, ui, args: [name, address], flags }) {
    exclusive(flags, "text", "file", "delete", "rename");
    const { attachment, rename: newName } = flags;
    if (newName !== undefined && attachment === undefined) throw new UsageError("--rename needs --attachment.");
    if (attachment !== undefined && newName === undefined && !flags.delete)
      throw new UsageError("--attachment goes with --delete or --rename.");
    const expected = wholeNumber("expect-revision", flags["expect-revision"]);
    const hasChange = (flags.text ?? flags.file ?? flags.delete ?? newName) !== undefined;
    if (address === undefined && hasChange) throw new UsageError("Name a turn, and then one of its messages.");
    const workspace = await openConfigured(host);
    requireEditable(workspace);
    const journal = sessionToRevise(workspace, flags.session);
    const turn = findTurn(journal, name);
    const { items } = readTranscript(workspace.repository.objects, turn);
    if (address === undefined) {
      const { bold, dim, yellow } = ui.colors;
      const json = editablePartsJson(journal, turn.number, items);
      const { parts, revision } = json;
      ui.result(json, () => [
        `${bold(`Turn ${turn.number}`)}  ${dim(`revision ${revision}`)}`,
        ...table(
          parts.flatMap((it) => [
            [yellow(it.address), dim(inert(SPEAKERS[it.kind] ?? it.kind)), summaryOf(it)],
            ...attachmentRows(it, ui.colors),
          ]),
        ),
      ]);
      return;
    }
    const target = {
      session: journal.id,
      turn: String(turn.number),
      address,
      expectedRevision: expected ?? revisionOf(journal),
    };
    if (attachment !== undefined) {
      const changed = reviseAttachment(workspace, { ...target, attachment, newName });
      ui.result(changed, () => [attachmentLine(changed)]);
      ui.hint("An agent that is still open remembers the message as it was, until `mendcode resume`.");
      return;
    }
    if (!hasChange && !(await ui.canPrompt())) throw new UsageError("Give --text, --file or --delete.");
    const typed = async () =>
      (await editText(host, textPartOf(selectItems(items, address, turn.number)).text, "message.md")).trimEnd();
    const given = flags.file === undefined ? flags.text : readText(flags.file);
    const result = await revise(workspace, { ...target, text: hasChange ? given : await typed() });
    ui.result(result, () => [
      `${result.deleted ? "Deleted" : "Changed"} ${address} in turn ${result.turn}. Now at revision ${result.revision}.`,
    ]);
    ui.hint("An agent that is still open remembers the old text. `mendcode resume` starts it on the new one.");
  },
});
