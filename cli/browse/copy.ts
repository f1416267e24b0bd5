import { patchesOfTurn } from "../../core/changes/diff";
import { patchText } from "../../core/changes/patch-text";
import { readTranscript } from "../../core/store/turn-commit";
import exportCommand from "../commands/export";
import { recordOf } from "../screen/forest";
import type { Row } from "../screen/rows";
import { copyToClipboard } from "../terminal/clipboard";
import { inert } from "../terminal/ui";
import { type Actor, perform } from "./run-command";

const CONVERSATION = { key: "m", label: "Whole session, as Markdown" };

/** The texts of a row, each made only once it is chosen. */
function textsOf({ journal, number }: Row): { key: string; label: string; text: () => string }[] {
  const { objects } = journal.repository;
  const id = { key: "s", label: "Session id", text: () => journal.id };
  const turn = number > 0 && recordOf(journal, number);
  if (!turn) return [id];
  const { prompt, items } = readTranscript(objects, turn);
  const reply = items.findLast(({ kind }) => kind === "agent_message");
  return [
    { key: "p", label: "Prompt", text: () => inert(prompt) },
    ...(reply ? [{ key: "r", label: "Reply", text: () => inert(reply.text) }] : []),
    { key: "d", label: "Diff", text: () => patchText(patchesOfTurn(objects, turn)) },
    { key: "c", label: "Commit", text: () => turn.spans[0].commit },
    id,
  ];
}

export async function copyFrom(actor: Actor, row: Row): Promise<void> {
  const { screen, host } = actor;
  const texts = textsOf(row);
  const answer = await screen.ask({ title: "Copy", choices: [...texts, CONVERSATION] });
  if (answer === CONVERSATION.key)
    await perform(actor, { command: exportCommand, args: [row.journal.id], flags: { format: "markdown", copy: true } });
  const chosen = texts.find(({ key }) => key === answer);
  if (!chosen) return;
  const text = chosen.text();
  const name = chosen.label.toLowerCase();
  if (text) await copyToClipboard(text, host.env);
  screen.tell(text ? `Copied the ${name}.` : `The ${name} is empty, so the clipboard was left alone.`);
}
