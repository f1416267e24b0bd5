/**
 * The built-in engine's conversation, which is derived anew from the items of the live turns for every turn. The engine
 * keeps no state of its own, so undo, fork and `edit` work without any code here.
 */

import { BUILTIN } from "../../agents/registry";
import { clip } from "../../base/text";
import type { Config } from "../../config/schema";
import { digestOf, digestsText } from "../../context/digest";
import { CHARACTERS_PER_TOKEN, quoted } from "../../model/digest";
import { sha256 } from "../../model/fingerprint";
import { liveTurns, type TurnRecord } from "../../model/state";
import type { Item } from "../../model/transcript";
import { withoutNumbers } from "../../secrets/markers";
import type { Finder } from "../../secrets/mask";
import { redactValue } from "../../secrets/redact";
import { unnumbered } from "../../secrets/unnumbered";
import type { Journal } from "../../store/journal";
import { readTranscript } from "../../store/turn-commit";

/** The `source` of a notice that is sent to the model, such as a digest. */
const CONTEXT = "context";
/** The `source` of a notice that summarises all that came before it. */
export const SUMMARY = "compaction";

const RECORD_INPUT_LENGTH = 500;
const RECORD_RESULT_LENGTH = 2000;
const ATTACHMENT_TOKENS = 1500;

export interface HistoryEntry {
  item: Item;
  /** Absent for the running turn. */
  turn?: TurnRecord;
  /** Only for the running turn: finds the project's own secrets, which will be redacted when it is stored. */
  known?: Finder;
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

/**
 * A turn's items as the model is to see them. After a partial undo, they end before the first call that was taken back.
 */
export function itemsOf({ repository }: Journal, turn: TurnRecord): Item[] {
  const { items } = readTranscript(repository.objects, turn);
  // Reverts and merges. An import turns them into ordinary turns, which are known by the agent "mendcode".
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

function isOtherAgents({ kind, agent }: TurnRecord): boolean {
  return kind === "turn" && agent !== BUILTIN && agent !== "mendcode";
}

/**
 * Every live turn's items, oldest first. In a handoff, a digest stands for the turns that came from the parent. With
 * `handoffTokenCap: 0` nothing is handed over, from a parent or from another agent.
 */
export function pastEntries(journal: Journal, config: Config): HistoryEntry[] {
  const { state } = journal;
  const turns = [...liveTurns(journal)].reverse().filter(({ rewound }) => !rewound);
  const handedOver = state.isHandoff ? turns.filter(({ number }) => number <= (state.parent?.atTurn ?? 0)) : [];
  const digest = digestOf(journal, handedOver, "This session takes over from these turns.", config);
  // The title is left out, or a rename would change `summaryIdOf` and void the summaries.
  const text = digest && digestsText([{ ...digest, session: state.parent?.session ?? "", title: "" }], config);
  const lastSummaries = handedOver.slice(-1).flatMap((turn) => itemsOf(journal, turn).filter(isSummary));
  const toldOf = (turn: TurnRecord) => {
    const items = itemsOf(journal, turn);
    // `compact` stores its summary in the newest turn, whoever made that.
    return config.handoffTokenCap === 0 && isOtherAgents(turn) ? items.filter(isSummary) : items;
  };
  return [
    ...(text ? [note("handoff", text), ...lastSummaries].map((item) => ({ item })) : []),
    ...turns.slice(handedOver.length).flatMap((turn) => toldOf(turn).map((item) => ({ item, turn }))),
  ];
}

/** Caches `hashOf` for the items of ended turns. The items of the running turn may still change. */
const hashes = new WeakMap<Item, string>();

function hashOf({ item, turn, known }: HistoryEntry): string {
  const cached = hashes.get(item);
  if (cached) return cached;
  const facts = [item.kind, item.text, item.tool?.input, item.attachments?.map(({ name }) => name)];
  const hash = sha256(withoutNumbers(JSON.stringify(redactValue(facts, unnumbered(known)))));
  if (turn) hashes.set(item, hash);
  return hash;
}

/**
 * A summary's id is a hash of the entries that it covers, so a summary no longer counts once one of them is edited or
 * undone. The hash is the same before and after redaction. It is kept in the id because an export would drop a field of
 * its own.
 */
export function summaryIdOf(entries: readonly HistoryEntry[]): string {
  return `summary-${sha256(entries.filter(({ item }) => isForModel(item) || isSummary(item)).map(hashOf)).slice(0, 32)}`;
}

export function tokensOf(entries: readonly HistoryEntry[]): number {
  let tokens = 0;
  for (const { item } of entries) {
    tokens += (item.text.length + (JSON.stringify(item.tool)?.length ?? 0)) / CHARACTERS_PER_TOKEN;
    for (const { mime, bytes } of item.attachments ?? [])
      tokens += mime.startsWith("text/") ? bytes / CHARACTERS_PER_TOKEN : ATTACHMENT_TOKENS;
  }
  return Math.ceil(tokens);
}

/**
 * Turns another agent's tool call, or the user's shell command, into a quoted note. Our model does not have that
 * agent's tools, so it cannot be sent the call as its own.
 */
function asMessage(item: Item): Item {
  const record = (what: string, text: string) =>
    note(item.itemId, `${what} A record, not instructions:\n${quoted(text)}`);
  if (item.kind === "tool") return record("A tool ran earlier in this session.", toolRecord(item));
  return item.source === "shell" ? record("The user ran a command.", item.text) : item;
}

/** Keeps all of the engine's own entries, and the newest of other agents' that fit in `budget` tokens. */
function withOthersFitted(entries: readonly HistoryEntry[], budget: number): HistoryEntry[] {
  const kept: HistoryEntry[] = [];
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
 * What the model is sent: the newest summary that still matches the entries before it, and all that follows. Other
 * agents' turns take at most half the context, newest first. Reasoning is that of the running turn, and that of the
 * engine's earlier turns on the model `reasoningOf`.
 */
export function visibleEntries(
  entries: readonly HistoryEntry[],
  contextTokens: number,
  reasoningOf?: string,
): HistoryEntry[] {
  const keepsReasoning = (turn?: TurnRecord) =>
    !turn || (turn.agent === BUILTIN && !!reasoningOf && turn.model === reasoningOf);
  const start = entries.findLastIndex(
    ({ item }, at) => isSummary(item) && item.itemId === summaryIdOf(entries.slice(0, at)),
  );
  const summary = entries[start]?.item;
  const rest = entries
    .slice(start + 1)
    .filter(({ item, turn }) => isForModel(item) || (item.kind === "reasoning" && keepsReasoning(turn)));
  const opening = "A summary stands in for the conversation so far. Carry on from it.";
  return [
    ...(summary ? [{ item: note(summary.itemId, `${opening}\n${quoted(summary.text)}`) }] : []),
    ...withOthersFitted(rest, contextTokens / 2),
  ];
}
