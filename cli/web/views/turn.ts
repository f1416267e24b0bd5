/** One turn, ended or running, and the details of its calls. */
import { UserError, unlessUserError } from "../../../core/base/errors";
import type { ProtectedChangeJson } from "../../../core/changes/protected";
import type { TurnRecord } from "../../../core/model/state";
import { isLogOf } from "../../../core/model/sub-agents";
import { type Item, type SubAgentLog, type Transcript, totalTokens } from "../../../core/model/transcript";
import { isAbandoned } from "../../../core/query/activity";
import { queryRunningTurn, type TurnSoFar } from "../../../core/query/running-turn";
import { describeTurn, projectFolders } from "../../../core/query/show";
import { querySubAgent } from "../../../core/query/sub-agents";
import { type TurnJson, turnJson } from "../../../core/query/turn-json";
import { findTurn } from "../../../core/store/find-turn";
import type { FilePatch } from "../../../git/diff/patch";
import { resultText } from "../../render/agent-text";
import { callOf } from "../../render/export/words";
import { type Diff, sourcesOf } from "../diff-shelf";
import type { Params } from "../params";
import { protectedFileFinder } from "../protected-calls";
import type { OpenSession, Site } from "../site";
import { type ShownItem, shownItems } from "./conversation";

type TurnFacts = Pick<TurnJson, "number" | "at" | "agent"> & Partial<TurnJson>;

interface OpenTurn extends TurnSoFar {
  facts: TurnFacts;
  /** Absent while it runs. */
  record?: TurnRecord;
  /** What its diffs are made from. */
  identity: unknown;
  error?: Transcript["error"];
  protected?: ProtectedChangeJson[];
  paths?: Transcript["paths"];
  patchesOfCall(call: string): FilePatch[];
}

function openTurn({ workspace, journal }: OpenSession, name: string): OpenTurn {
  const { running } = journal.state;
  if (running && !running.continues && name === String(running.number)) {
    const { number, at, agent, base, steps } = running;
    const soFar = queryRunningTurn(workspace, journal, running);
    return { ...soFar, facts: { number, at, agent }, identity: [base, steps], patchesOfCall: () => [] };
  }
  const record = findTurn(journal, name);
  const { json, patches, calls } = describeTurn(journal, record);
  return {
    facts: turnJson(record),
    record,
    identity: record.spans,
    items: json.items,
    subAgents: json.subAgents ?? [],
    patches,
    error: json.error,
    protected: json.protected,
    paths: json.paths,
    patchesOfCall: (call) => calls().patchesOf?.(call) ?? [],
  };
}

function isAtWork({ journal }: OpenSession, { facts }: OpenTurn): boolean {
  return journal.state.running?.number === facts.number && !isAbandoned(journal);
}

function itemsOf(session: OpenSession, turn: OpenTurn, items: readonly Item[]): ShownItem[] {
  const folders = projectFolders(session.journal);
  return shownItems(items, {
    folders,
    isAtWork: isAtWork(session, turn),
    protectedFilesOf: protectedFileFinder(session),
  });
}

export interface TurnView extends Pick<OpenTurn, "facts" | "error" | "protected"> {
  /** It has not ended. */
  isRunning: boolean;
  /** Its agent is working on it. That may be so after its end, as for a sub-agent in the background. */
  isAtWork: boolean;
  items: ShownItem[];
  diff: Diff;
}

const DOUBTS = { foreign: "another session's", git: "brought by git", unknown: "may not be this turn's" };

export async function turnView(site: Site, params: Params): Promise<TurnView> {
  const session = await site.sessionIn(params);
  const turn = openTurn(session, params.text("turn"));
  const isRunning = !turn.record;
  const doubts = new Map(turn.paths?.map(({ path, owner }) => [path, DOUBTS[owner]]));
  const sources = sourcesOf(turn.patches).map((source) => ({
    ...source,
    notes: source.notes.concat(doubts.get(source.path) ?? []),
  }));
  return {
    facts: turn.facts,
    error: turn.error,
    protected: turn.protected,
    isRunning,
    isAtWork: isAtWork(session, turn),
    items: itemsOf(session, turn, turn.items),
    diff: site.shelf.put(session.workspace, turn.identity, sources),
  };
}

/** For an ended turn, with what the sub-agent did during other turns. */
function subAgentIn(
  { journal }: OpenSession,
  turn: OpenTurn,
  isWanted: (log: SubAgentLog) => boolean,
): SubAgentLog | undefined {
  const part = turn.subAgents.find(isWanted);
  return part && turn.record ? querySubAgent(journal, turn.record, part.id) : part;
}

export interface CallView {
  isProtected: boolean;
  /** The input, field by field. */
  fields: [name: string, text: string][];
  result: string;
  diff?: Diff;
  subAgent?: { agentId: string; agent?: string; model?: string; tokens: number; items: ShownItem[] };
}

/** With `agentId`, the call is one of that sub-agent's. */
export async function callView(site: Site, params: Params): Promise<CallView> {
  const session = await site.sessionIn(params);
  const turn = openTurn(session, params.text("turn"));
  const agentId = params.optional("agentId");
  const items = agentId ? subAgentIn(session, turn, ({ id }) => id === agentId)?.items : turn.items;
  const item = items?.find(({ itemId }) => itemId === params.text("item"));
  if (!item) throw new UserError("not_found", "This turn has no such call.", "Reload the page.");
  if (protectedFileFinder(session)(item).length > 0) return { isProtected: true, fields: [], result: "" };
  const { subAgent: started, itemId } = item;
  const log = started && subAgentIn(session, turn, (it) => isLogOf(started, it));
  const sources = sourcesOf(unlessUserError(() => turn.patchesOfCall(itemId)) ?? []);
  return {
    isProtected: false,
    fields: callOf(item).fields,
    result: Bun.stripANSI(resultText(item)),
    diff: sources.length > 0 ? site.shelf.put(session.workspace, [turn.identity, itemId], sources) : undefined,
    subAgent: log && {
      agentId: log.id,
      agent: log.agent,
      model: log.model,
      tokens: totalTokens(log.usage),
      items: itemsOf(session, turn, log.items),
    },
  };
}
