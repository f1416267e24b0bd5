import { decodeText, preview } from "../../core/base/text";
import type { Item } from "../../core/model/transcript";
import { editablePartsJson } from "../../core/resume/json";
import { selectItems } from "../../core/resume/messages";
import { requireEditable, revise, revisionOf, sessionToRevise, textPartOf } from "../../core/resume/revise";
import { findTurn } from "../../core/store/find-turn";
import { readTranscript } from "../../core/store/turn-commit";
import { command, exclusive, openConfigured, UsageError, wholeNumber } from "../framework/command";
import { gist } from "../render/agent-text";
import { editText } from "../terminal/editor";
import { readInput } from "../terminal/input";
import { table } from "../terminal/text";
import { inert } from "../terminal/ui";

const MAX_KIB = 1024;
const SPEAKERS: Record<string, string> = { user_message: "prompt", agent_message: "reply" };

function summaryOf({ text, tool }: Item): string {
  return inert(tool ? `${preview(`${tool.name} ${gist(tool.input)}`, 40)} → ${preview(text, 40)}` : preview(text, 80));
}

function readText(file: string): string {
  const content = readInput(file === "-" ? undefined : file, MAX_KIB, "Shorten the text.");
  return decodeText(content, file).replace(/\r?\n$/, "");
}

export default command({
  usage: "[TURN]\nTURN MESSAGE[.PART] [--text TEXT | --file FILE | --delete] [--expect-revision N]",
  details:
    "With no message, lists those of the turn. With no new text, opens your editor. A tool call's text is its result,\n" +
    "and the two are deleted together. Files are not touched, and the original stays in the journal.\n" +
    "It needs `edit: { enabled: true }` in the config.",
  maxArgs: 2,
  options: {
    text: { value: "TEXT", help: "The new text" },
    file: { value: "FILE", help: "Read the new text from FILE, or from stdin for -" },
    delete: { help: "Delete the message or part" },
    "expect-revision": { value: "N", help: "Change nothing unless the session is still at this revision" },
  },
  examples: ["mendcode edit 3", "mendcode edit 3 2.1 --delete", 'mendcode edit 3 1 --text "Use the v2 API"'],
  async run({ host, ui, args: [name, address], flags }) {
    exclusive(flags, "text", "file", "delete");
    const expected = wholeNumber("expect-revision", flags["expect-revision"]);
    const hasChange = (flags.text ?? flags.file ?? flags.delete) !== undefined;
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
        ...table(parts.map((it) => [yellow(it.address), dim(inert(SPEAKERS[it.kind] ?? it.kind)), summaryOf(it)])),
      ]);
      return;
    }
    if (!hasChange && !(await ui.canPrompt())) throw new UsageError("Give --text, --file or --delete.");
    const typed = async () =>
      (await editText(host, textPartOf(selectItems(items, address, turn.number)).text, "message.md")).trimEnd();
    const given = flags.file === undefined ? flags.text : readText(flags.file);
    const result = await revise(workspace, {
      session: journal.id,
      turn: String(turn.number),
      address,
      text: hasChange ? given : await typed(),
      expectedRevision: expected ?? revisionOf(journal),
    });
    ui.result(result, () => [
      `${result.deleted ? "Deleted" : "Changed"} ${address} in turn ${result.turn}. Now at revision ${result.revision}.`,
    ]);
    ui.hint("An agent that is still open remembers the old text. `mendcode resume` starts it on the new one.");
  },
});
