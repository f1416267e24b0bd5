/** Makes a turn's bill from its commits. This loads the price list and every agent's reader. */
import type { ObjectStore } from "../../git/objects/store";
import { findAdapter } from "../agents/registry";
import { unlessDamaged } from "../base/errors";
import type { Span, TurnRecord } from "../model/state";
import { countUnrecorded } from "../model/sub-agents";
import { addUsage, NO_USAGE, totalTokens } from "../model/transcript";
import { readNativeRowsAt, readTranscriptAt } from "../store/turn-commit";
import type { Bill, Charge } from "./bill";
import { listCostOf, listPricesOf } from "./list-prices";
import { requestsIn, type Spend, spendsOf } from "./spend";

type Itemised = Pick<Bill, "spans" | "unrecordedSubAgents">;

function chargesFor(spends: readonly Spend[], at: number): Charge[] {
  const groups = Map.groupBy(spends, ({ model, reported }) => JSON.stringify([model, reported === undefined]));
  return Array.from(groups.values(), (group): Charge => {
    const { model, reported } = group[0] ?? {};
    const usage = group.map((spend) => spend.usage).reduce(addUsage, NO_USAGE);
    if (reported !== undefined)
      return { model, usage, reported: group.reduce((sum, spend) => sum + (spend.reported ?? 0), 0) };
    const prices = model === undefined ? undefined : listPricesOf(model, at);
    return { model, usage, listed: prices && group.reduce((sum, spend) => sum + listCostOf(spend, prices), 0) };
  });
}

/** A fork and its parent may each add a supplement to a turn that they share, so the position alone is not enough. */
function idOf({ digest }: Span, position: number): string {
  return `${position}:${digest.slice(0, 12)}`;
}

/** A revision is passed over: `edit` may drop a reply, but that reply was paid for. */
function itemised(objects: ObjectStore, turn: TurnRecord): Itemised {
  const reader = findAdapter(turn.agent)?.reader;
  const worked = turn.spans
    .filter(({ revisedAt }) => revisedAt === undefined)
    .map((span) => ({ span, transcript: readTranscriptAt(objects, span.commit) }));
  const spans = worked.map(({ span, transcript }, position) => {
    const requests = reader ? requestsIn(reader, readNativeRowsAt(objects, span.commit)) : [];
    const spends = spendsOf({ ...transcript, model: transcript.model ?? turn.model }, requests);
    return { id: idOf(span, position), charges: chargesFor(spends, turn.at) };
  });
  const items = worked.flatMap(({ transcript }) => transcript.items);
  const logs = worked.flatMap(({ transcript }) => transcript.subAgents ?? []);
  return {
    spans: spans.filter(({ charges }) => charges.length > 0),
    unrecordedSubAgents: countUnrecorded(items, logs) || undefined,
  };
}

/** For a turn whose commits are damaged. Its record still has the sum of its tokens. */
function inOneSum(turn: TurnRecord): Itemised {
  return { spans: [{ id: idOf(turn.spans[0], 0), charges: chargesFor(spendsOf(turn, []), turn.at) }] };
}

export function readBill(objects: ObjectStore, turn: TurnRecord): Bill {
  const { number, turnId, at, agent, preview, promptId, imported } = turn;
  const heading = { number, turnId, at, agent, prompt: Bun.hash(preview).toString(36), promptId, imported };
  if (totalTokens(turn.usage) === 0) return { ...heading, spans: [] };
  return { ...heading, ...(unlessDamaged(() => itemised(objects, turn)) ?? inOneSum(turn)) };
}
