/** A running turn in the shape in which an ended one is shown. */
import { lstatIfPresent } from "../../git/base/disk";
import { patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { WorktreeGlimpse } from "../../git/snapshot/glimpse";
import { SnapshotView } from "../../git/snapshot/view";
import { findAdapter } from "../agents/registry";
import { changesByCallIn } from "../changes/call-changes";
import { capturedChanges } from "../changes/diff";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { protectedChangesJson } from "../changes/protected";
import type { RunningTurn } from "../model/state";
import { joinSubAgents } from "../model/sub-agents";
import { type Item, overlayItems, promptItemId } from "../model/transcript";
import { checkpointFile } from "../store/checkpoint";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { readSteps, type Step } from "../store/steps";
import type { Workspace } from "../store/workspace";
import { queryRunningTurn } from "./running-turn";
import { describeTurn, projectFolders, type ShownCalls, type ShownTurn, type TurnContent } from "./show";

/** It has no `commit`, `outcome`, `endedAt` or `usage`, since those are known only at the end. */
export interface RunningTurnJson
  extends TurnContent,
    Pick<RunningTurn, "number" | "turnId" | "at" | "preview" | "agent"> {
  running: true;
}

export interface ShownRunningTurn extends Omit<ShownTurn, "json"> {
  json: RunningTurnJson;
  /** False for an agent that hands over its conversation only at the end. Until then a call has no input or result. */
  hasLiveLog: boolean;
}

export interface RunningDetail {
  withPatch?: boolean;
  /** With this, its changes reach to the files as they are now, and not only to its latest step. */
  now?: WorktreeGlimpse;
}

/** Whether no snapshot is taken before the turn ends, as under `mendcode run`. */
export function isUnwatched({ activity, hasSnapshot }: RunningTurn): boolean {
  return hasSnapshot && activity.watch === "ends";
}

/** Changes whenever the running turn has more to show, and costs far less than reading the turn. */
export function progressMark({ repository, id, stored }: Journal): string {
  const log = sessionHome.read(repository, id)?.log;
  const saved = [checkpointFile(repository, id, "hook"), checkpointFile(repository, id, "output")];
  const stats = [...(log ? [log] : []), ...saved].map((path) => lstatIfPresent(path));
  return [stored, ...stats.flatMap((stat) => [stat?.size, stat?.mtimeMs])].join();
}

/** A log shows a call without a result as interrupted, whether it was cut off or is still at work. */
function withLiveStatus(item: Item): Item {
  return item.kind === "tool" && item.status === "interrupted" ? { ...item, status: "running", text: "" } : item;
}

/** The calls that are over, and of which only the snapshots know so far. */
function steppedCalls(steps: readonly Step[], { activity }: RunningTurn, known: readonly Item[]): Item[] {
  const ids = new Set(steps.flatMap(({ calls }) => calls)).difference(new Set(known.map(({ itemId }) => itemId)));
  const { call: latest } = activity.ended ?? {};
  return Array.from(ids, (itemId) => {
    const name = (latest?.id === itemId && latest.tool) || "tool";
    return { itemId, kind: "tool", text: "", status: "completed", tool: { name } };
  });
}

/** A turn that has gone back to work is shown whole, with what it had when it ended. */
export function describeRunningTurn(
  workspace: Workspace,
  journal: Journal,
  running: RunningTurn,
  { withPatch, now }: RunningDetail = {},
): ShownRunningTurn {
  const { repository, id } = journal;
  const { objects } = repository;
  const { number, turnId, at, preview, agent, base } = running;
  const record = running.continues ? journal.turn(number) : undefined;
  const before = record && describeTurn(journal, record);
  const soFar = queryRunningTurn(workspace, journal, running);
  const steps = running.hasSnapshot ? readSteps(objects, base, running.steps) : [];
  const home = sessionHome.read(repository, id);
  const hasLiveLog = home?.driven === turnId || Boolean(home?.log && findAdapter(agent)?.readLog);

  const said = soFar.items.filter(({ itemId }) => !before || itemId !== promptItemId(turnId)).map(withLiveStatus);
  const known = overlayItems(before?.json.items ?? [], said);
  const { open = [], over = [] } = Object.groupBy(known, ({ status }) => (status === "running" ? "open" : "over"));
  const items = hasLiveLog ? known : [...over, ...steppedCalls(steps, running, known), ...open];
  const subAgents = joinSubAgents([
    ...(before?.json.subAgents ?? []).filter((log) => !soFar.subAgents.some((whole) => whole.id === log.id)),
    ...soFar.subAgents.map((log) => ({ ...log, items: log.items.map(withLiveStatus) })),
  ]);
  const latest = now
    ? patchesOf(capturedChanges(SnapshotView.of(objects, base), now.view), readFrom(now.objects))
    : soFar.patches;
  const patches = [...(before?.patches ?? []), ...latest];

  const calls = (): ShownCalls => {
    const ids = items.flatMap(({ kind, itemId }) => (kind === "tool" ? itemId : []));
    if (!running.hasSnapshot || running.activity.watch === "ends") return { ids };
    const changes = changesByCallIn(objects, steps);
    const earlier = before?.calls().patchesOf;
    return {
      ids,
      patchesOf: (call) => [...(earlier?.(call) ?? []), ...patchesOf(changes.get(call) ?? [], readFrom(objects))],
    };
  };
  const json: RunningTurnJson = {
    session: id,
    turn: number,
    running: true,
    number,
    turnId,
    at: record?.at ?? at,
    preview: record?.preview ?? preview,
    agent,
    prompt: before?.json.prompt ?? journal.runningPrompt(),
    items,
    subAgents: subAgents.length > 0 ? subAgents : undefined,
    changes: changesJson(patches),
    protected: protectedChangesJson(repository, [running]),
    patch: withPatch ? patchText(patches) : undefined,
  };
  return { json, patches, folders: projectFolders(journal), calls, hasLiveLog };
}
