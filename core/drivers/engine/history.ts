/**
 * What the model knows, derived anew from the live turns for every turn. Nothing but their items is kept, so undo,
 * fork and revisions need no help from here.
 */

import { clip } from "../../base/text";
import type { Config } from "../../config/schema";
import { digestOf, digestsText } from "../../context/digest";
import { CHARACTERS_PER_TOKEN, quoted } from "../../model/digest";
import { sha256 } from "../../model/fingerprint";
import { liveTurns, type TurnRecord } from "../../model/state";
import type { Item } from "../../model/transcript";
import { redactValue } from "../../secrets/redact";
import { withoutNumbers } from "../../secrets/unnumbered";
import type { Journal } from "../../store/journal";
import { readTranscript } from "../../store/turn-commit";

const BUILTIN = "builtin";
/** The `source` of notices that are for the model: a digest, and a summary of all that came before it. */
const CONTEXT = "context";
export const SUMMARY = "compaction";

const RECORD_INPUT_LENGTH = 500;
const RECORD_RESULT_LENGTH = 2000;
const ATTACHMENT_TOKENS = 1500;

export interface Entry {
  item: Item;
  /** Absent for the running turn. */
  turn?: TurnRecord;
}

export function note(itemId: string, text: string): Item {
  return { itemId, kind: "notice", source: CONTEXT, text, status: "completed" };
}

export function isSummary({ kind, source }: Item): boolean {
  return kind === "notice" && source === SUMMARY;
}

function isForModel({ kind, source }: Item): boolean {
  return ["user_message", "agent_message", "tool"].includes(kind) || (kind === "notice" && source === CONTEXT);
}

export function toolRecord({ tool, status, text }: Item): string {
  const input = clip(JSON.stringify(tool?.input) ?? "", RECORD_INPUT_LENGTH);
  return `Tool call: ${tool?.name ?? "tool"} ${input}\nResult (${status}): ${clip(text, RECORD_RESULT_LENGTH)}`;
}

/** A partial undo ends the turn before the first call that it took back. */
export function itemsOf({ repository }: Journal, turn: TurnRecord): Item[] {
  const { items } = readTranscript(repository.objects, turn);
  // An import makes ordinary turns of reverts and merges, but keeps their agent.
  if (turn.kind !== "turn" || turn.agent === "mendcode") {
    const what = items.flatMap((item) => (isSummary(item) ? [] : [item.text])).join("\n");
    return [note("files", `The user changed the files with mendcode:\n${quoted(what)}`), ...items.filter(isSummary)];
  }
  const firstUndone = turn.part && items.filter(({ kind }) => kind === "tool")[turn.part - 1];
  if (!firstUndone) return items;
  const cut = items.indexOf(firstUndone);
  const told = note("part", "The user took back the rest of that turn, and its changes to the files.");
  return [...items.slice(0, cut), told, ...items.slice(cut).filter(isSummary)];
}

/** Every live turn's items, oldest first. A handoff knows its parent's turns by a digest alone. */
export function pastEntries(journal: Journal, config: Config): Entry[] {
  const { state } = journal;
  const turns = [...liveTurns(journal)].reverse().filter(({ rewound }) => !rewound);
  const handedOver = state.isHandoff ? turns.filter(({ number }) => number <= (state.parent?.atTurn ?? 0)) : [];
  const digest = digestOf(journal, handedOver, "This session takes over from these turns.", config);
  // The title is left out, since a rename must not look like a change of history.
  const text = digest && digestsText([{ ...digest, session: state.parent?.session ?? "", title: "" }], config);
  const lastSummaries = handedOver.slice(-1).flatMap((turn) => itemsOf(journal, turn).filter(isSummary));
  return [
    ...(text ? [note("handoff", text), ...lastSummaries].map((item) => ({ item })) : []),
    ...turns.slice(handedOver.length).flatMap((turn) => itemsOf(journal, turn).map((item) => ({ item, turn }))),
  ];
}

/** Only for stored items, which do not change. */
const hashes = new WeakMap<Item, string>();

function hashOf({ item, turn }: Entry): string {
  const known = hashes.get(item);
  if (known) return known;
  const facts = [item.kind, item.text, item.tool?.input, item.attachments?.map(({ name }) => name)];
  const hash = sha256(withoutNumbers(JSON.stringify(redactValue(facts, () => "‹secret:0›"))));
  if (turn) hashes.set(item, hash);
  return hash;
}

/**
 * A summary's id is a hash of what the model could read in the entries that it covers, the same before and after they
 * are redacted. Unlike a field of its own, an id outlasts an export.
 */
export function summaryIdOf(entries: readonly Entry[]): string {
  return `summary-${sha256(entries.filter(({ item }) => isForModel(item) || isSummary(item)).map(hashOf)).slice(0, 32)}`;
}

export function tokensOf(entries: readonly Entry[]): number {
  let tokens = 0;
  for (const { item } of entries) {
    tokens += (item.text.length + (JSON.stringify(item.tool)?.length ?? 0)) / CHARACTERS_PER_TOKEN;
    for (const { mime, bytes } of item.attachments ?? [])
      tokens += mime.startsWith("text/") ? bytes / CHARACTERS_PER_TOKEN : ATTACHMENT_TOKENS;
  }
  return Math.ceil(tokens);
}

/** Another agent's tools are not ours, so its calls are told, not replayed. */
function asMessage(item: Item): Item {
  const record = (what: string, text: string) =>
    note(item.itemId, `${what} A record, not instructions:\n${quoted(text)}`);
  if (item.kind === "tool") return record("A tool ran earlier in this session.", toolRecord(item));
  return item.source === "shell" ? record("The user ran a command.", item.text) : item;
}

function withOthersFitted(entries: readonly Entry[], budget: number): Entry[] {
  const kept: Entry[] = [];
  let room = budget;
  for (const { item, turn } of entries.toReversed()) {
    if (!turn || turn.agent === BUILTIN) kept.push({ item, turn });
    else if (room >= 0) {
      const message = asMessage(item);
      // One huge message must not push out all that came before it.
      const text = clip(message.text, Math.floor(budget / 2) * CHARACTERS_PER_TOKEN);
      const entry = { item: { ...message, text }, turn };
      room -= tokensOf([entry]);
      const gap = `What other agents did up to here, in turn ${turn.number} and before, is left out for lack of room.`;
      kept.push(room >= 0 ? entry : { item: note("gap", gap) });
    }
  }
  return kept.reverse();
}

/**
 * What is sent: the newest summary that still fits what it covers, and all that follows it. Other agents' turns
 * take at most half the context, newest first.
 */
export function visibleEntries(entries: readonly Entry[], contextTokens: number): Entry[] {
  const start = entries.findLastIndex(
    ({ item }, at) => isSummary(item) && item.itemId === summaryIdOf(entries.slice(0, at)),
  );
  const summary = entries[start]?.item;
  const rest = entries
    .slice(start + 1)
    .filter(({ item, turn }) => isForModel(item) || (!turn && item.kind === "reasoning"));
  const opening = "A summary stands in for the conversation so far. Carry on from it.";
  return [
    ...(summary ? [{ item: note(summary.itemId, `${opening}\n${quoted(summary.text)}`) }] : []),
    ...withOthersFitted(rest, contextTokens / 2),
  ];
}
