/**
 * Several sessions may hold the same work, which was paid for once.
 *
 * 1. A fork, and a session that was pushed or fetched, keep a turn's id. Each span counts for the first to hold it.
 * 2. An import, and a turn that went on in another worktree, give the same work a new id. The fullest copy counts.
 */
import { totalTokens } from "../model/transcript";
import { type Bill, chargesOf } from "./bill";

export interface Held<Holder> {
  holder: Holder;
  bill: Bill;
}

/** One turn id. `shares` has the spans that each holder was the first to hold, and `first` is the first of those. */
interface Turn<Holder> {
  first: Held<Holder>;
  shares: Held<Holder>[];
  tokens: number;
}

/** A hook and the agent's log do not give a prompt quite the same time. */
const SAME_TIME_MS = 60_000;

function byTurnId<Holder>(held: readonly Held<Holder>[]): Turn<Holder>[] {
  const turns = new Map<string, Turn<Holder>>();
  const counted = new Set<string>();
  for (const { holder, bill } of held) {
    const spans = bill.spans.filter(({ id }) => !counted.has(`${bill.turnId} ${id}`));
    const known = turns.get(bill.turnId);
    if (known && spans.length === 0) continue;
    for (const { id } of spans) counted.add(`${bill.turnId} ${id}`);
    const share = { holder, bill: known ? { ...bill, spans, unrecordedSubAgents: undefined } : bill };
    const turn = known ?? { first: share, shares: [], tokens: 0 };
    turn.shares.push(share);
    turn.tokens += chargesOf(share.bill).reduce((sum, { usage }) => sum + totalTokens(usage), 0);
    turns.set(bill.turnId, turn);
  }
  return [...turns.values()];
}

function areCopies<Holder>(one: Turn<Holder>, other: Turn<Holder>): boolean {
  const a = one.first.bill;
  const b = other.first.bill;
  // A turn that came from an export names the original's id.
  if (a.imported === b.turnId || b.imported === a.turnId) return true;
  if (a.prompt !== b.prompt || a.agent !== b.agent) return false;
  if (a.promptId !== undefined && a.promptId === b.promptId) return true;
  // Two recorded turns may be alike and still both have run, as in a fan-out.
  if (a.imported === undefined && b.imported === undefined) return false;
  const hasSameTokens = one.tokens > 0 && one.tokens === other.tokens;
  // An agent's own fork may give its copy of a prompt a new id, but keeps the time.
  if (a.at === b.at) return hasSameTokens || a.imported === b.imported;
  const areFromLogs = [a, b].every(({ imported, promptId }) => imported !== undefined && promptId !== undefined);
  return hasSameTokens && !areFromLogs && Math.abs(a.at - b.at) <= SAME_TIME_MS;
}

/** Any two copies share one of these keys, so a turn is compared with only a few others. */
function keysOf({ turnId, imported, prompt, promptId, at }: Bill): string[] {
  const minute = Math.floor(at / SAME_TIME_MS);
  const ids = [turnId, imported, promptId].filter((id) => id !== undefined);
  return [...ids, `${prompt} ${minute}`, `${prompt} ${minute + 1}`];
}

/** The copies of one piece of work. A session holds at most one of them. */
function groupCopies<Holder>(turns: readonly Turn<Holder>[]): Turn<Holder>[][] {
  const groups: Turn<Holder>[][] = [];
  const byKey = new Map<string, Set<Turn<Holder>[]>>();
  for (const turn of turns) {
    const keys = keysOf(turn.first.bill);
    const isGroupOfTurn = (group: readonly Turn<Holder>[]) =>
      group.every(({ first }) => first.holder !== turn.first.holder) && group.some((it) => areCopies(it, turn));
    const candidates = keys.values().flatMap((key) => byKey.get(key) ?? []);
    const group = candidates.find(isGroupOfTurn) ?? [];
    if (group.length === 0) groups.push(group);
    group.push(turn);
    for (const key of keys) byKey.set(key, (byKey.get(key) ?? new Set()).add(group));
  }
  return groups;
}

/** On a tie, the original wins over its import, which may lack the rows that have the agent's own prices. */
function fuller<Holder>(a: Turn<Holder>, b: Turn<Holder>): Turn<Holder> {
  if (a.tokens !== b.tokens) return a.tokens > b.tokens ? a : b;
  const { imported } = a.first.bill;
  const other = b.first.bill;
  return imported !== undefined && (other.imported === undefined || imported === other.turnId) ? b : a;
}

/** `held` has a parent's turns before its forks'. */
export function countOnce<Holder>(held: readonly Held<Holder>[]): Held<Holder>[] {
  return groupCopies(byTurnId(held)).flatMap((copies) => copies.reduce(fuller).shares);
}
