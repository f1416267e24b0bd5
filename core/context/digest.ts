import { quotePath } from "../../git/base/quote-path";
import { clip } from "../base/text";
import { changedPaths } from "../changes/diff";
import { ownChanges } from "../changes/turn-changes";
import type { Config } from "../config/schema";
import { CHARACTERS_PER_TOKEN, type Digest, renderDigests } from "../model/digest";
import { type TurnRecord, titleOf } from "../model/state";
import { commandOf } from "../model/transcript";
import type { Journal } from "../store/journal";
import { readPrompt, readTranscript } from "../store/turn-commit";

const MESSAGE_LENGTH = 3000;
const FIRST_REQUEST_LENGTH = 2000;
const COMMANDS_PER_TURN = 8;
const COMMAND_LENGTH = 300;
const OUTPUT_LENGTH = 300;
const PATHS_PER_TURN = 40;

/** What was asked, edited, run and answered: in that order, since a turn that is too long loses its middle. */
function describeTurn({ repository }: Journal, turn: TurnRecord): string {
  const { items, prompt } = readTranscript(repository.objects, turn);
  const commands = items.flatMap((item) => {
    const command = commandOf(item);
    const output = item.kind === "tool" ? Bun.stripANSI(item.text).trimEnd().slice(-OUTPUT_LENGTH).toWellFormed() : "";
    return command === undefined
      ? []
      : [`Ran (${item.status}): ${clip(command, COMMAND_LENGTH)}${output && `\nOutput ended: ${output}`}`];
  });
  const asked = items
    .filter(({ kind, source }) => kind === "user_message" && source !== "shell")
    .map(({ text }) => text);
  const { changes, unknown } = ownChanges(repository.objects, turn);
  const mayBeOwn = new Set([...changes.map(({ path }) => path), ...unknown]);
  const paths = changedPaths(repository.objects, turn).filter((path) => mayBeOwn.has(path));
  const morePaths = paths.length > PATHS_PER_TURN ? ` and ${paths.length - PATHS_PER_TURN} more` : "";
  // A review's prompt is all that tells the model what was dropped, and why.
  const askedLength = turn.kind === "revert" ? Number.POSITIVE_INFINITY : MESSAGE_LENGTH;
  const earlier = commands.length - COMMANDS_PER_TURN;
  return [
    `Turn ${turn.number} (${turn.part ? `its changes from tool call ${turn.part} on were taken back` : turn.outcome})`,
    ...(asked.length > 0 ? asked : [prompt]).map((text) => `Asked: ${clip(text, askedLength)}`),
    ...(paths.length > 0 ? [`Edited: ${paths.slice(0, PATHS_PER_TURN).map(quotePath).join(", ")}${morePaths}`] : []),
    ...(earlier > 0 ? [`Earlier commands left out: ${earlier}.`] : []),
    ...commands.slice(-COMMANDS_PER_TURN),
    ...items
      .filter(({ kind }) => kind === "agent_message")
      .map(({ text }) => `Answered: ${clip(text, MESSAGE_LENGTH)}`),
  ].join("\n");
}

/** Gathers a digest of some of a session's turns, given oldest first. Undefined if there are none, or the cap is 0. */
export function digestOf(
  journal: Journal,
  turns: readonly TurnRecord[],
  purpose: string,
  { handoffTokenCap }: Config,
): Digest | undefined {
  const limit = handoffTokenCap * CHARACTERS_PER_TOKEN;
  const [oldest] = turns;
  if (!oldest || limit === 0) return undefined;
  const described: Digest["turns"] = [];
  let room = limit;
  for (const turn of turns.toReversed()) {
    const text = clip(describeTurn(journal, turn), limit);
    room -= text.length;
    if (room < 0) break;
    described.unshift({ number: turn.number, text });
  }
  const first = { number: oldest.number, request: clip(readPrompt(journal, oldest), FIRST_REQUEST_LENGTH) };
  return {
    session: journal.id,
    title: titleOf(journal.state),
    purpose,
    turns: described,
    omitted: turns.length - described.length,
    first,
  };
}

/** What goes to the model with a prompt, within the `room` that the agent gives such text. */
export function digestsText(
  digests: readonly Digest[],
  { handoffTokenCap }: Config,
  room?: number,
): string | undefined {
  return (handoffTokenCap > 0 && renderDigests(digests, handoffTokenCap * CHARACTERS_PER_TOKEN, room)) || undefined;
}
