/** The life of a turn: begin, steps, end. Each function stages events; the caller commits the journal. */

import { FORMAT } from "../../git/base/stored-json";
import { emptySnapshot, type Snapshot, sameSnapshot } from "../../git/snapshot/snapshot";
import { snapshotOf } from "../../git/snapshot/view";
import { preview } from "../base/text";
import { type Conversation, redactConversation } from "../model/conversation";
import type { Digest } from "../model/digest";
import {
  type Activity,
  type Call,
  type LogCursor,
  lastCommitOf,
  type Merged,
  type RunningTurn,
  type TurnKind,
  type TurnRecord,
} from "../model/state";
import type { Outcome } from "../model/transcript";
import { promptItem } from "../model/transcript";
import { redactText } from "../secrets/redact";
import { Journal } from "../store/journal";
import { adoptSession, type Home } from "../store/local";
import { type NewSpan, type TranscriptHeading, transcriptOf, writeSpan } from "../store/spans";
import { readSteps } from "../store/steps";
import { writeSessionCommit } from "../store/turn-commit";
import { shortId, type Workspace } from "../store/workspace";
import type { RunningTurns } from "./running-turns";

export function startSession(workspace: Workspace, readOnly?: boolean): Journal {
  const journal = new Journal(workspace.repository, shortId(workspace.host));
  journal.append({ type: "session_started", at: workspace.host.now(), format: FORMAT, id: journal.id, readOnly });
  return journal;
}

export interface TurnStart extends Pick<Home, "owner" | "log"> {
  prompt: string;
  agent: string;
  activity: Activity;
  kind?: TurnKind;
  promptId?: string;
  cursor?: LogCursor;
  /** The waiting digests go to the model with this prompt. */
  takesDigests?: boolean;
  /** `send` runs it, and will end it. */
  isDriven?: boolean;
  /** Take up the newest turn again, either from the files as they are or from where it left them. */
  continues?: "from_now" | "from_its_end";
}

export function beginTurn(runningTurns: RunningTurns, journal: Journal, start: TurnStart): RunningTurn {
  const { workspace } = runningTurns;
  const { repository, host } = workspace;
  const { agent, activity, kind = "turn", promptId, cursor, owner, log, takesDigests } = start;
  const earlier = start.continues && journal.turn(journal.state.last);
  // Settled first, so that what this turn does from here on is not charged to another's open call.
  if (start.continues !== "from_its_end") runningTurns.observe();
  const prompt = redactText(start.prompt, journal.secrets.mask);
  const snapshot = runningTurns.snapshot();
  const at = host.now();
  const resumesAt = earlier && lastCommitOf(earlier);
  const turn: RunningTurn = {
    number: earlier?.number ?? journal.state.nextNumber,
    turnId: earlier?.turnId ?? host.uuid(),
    kind,
    continues: earlier !== undefined,
    at,
    preview: earlier?.preview ?? preview(prompt),
    agent,
    promptId,
    project: repository.refs.head(),
    base:
      resumesAt && start.continues === "from_its_end"
        ? resumesAt
        : baseCommit(workspace, resumesAt ?? journal.state.tip, snapshot, at),
    hasSnapshot:
      snapshot !== undefined && (start.continues !== "from_its_end" || earlier?.spans[0].hasSnapshot === true),
    activity,
  };
  const active = new Set([...runningTurns.journals().map(({ id }) => id), journal.id]);
  const driven = start.isDriven ? turn.turnId : undefined;
  adoptSession(workspace, journal.id, { owner, log, driven }, [...active].sort());
  journal.append({ type: "turn_begun", at, turn, prompt, cursor, takesDigests });
  return turn;
}

/** The commit in which a turn begins: the tip itself, or on top of it whatever has changed since. */
export function baseCommit(
  { repository }: Workspace,
  tip: string | undefined,
  snapshot: Snapshot | undefined,
  at: number,
): string {
  const { objects } = repository;
  if (tip && (!snapshot || sameSnapshot(snapshotOf(objects, tip), snapshot))) return tip;
  return writeSessionCommit(objects, {
    parent: tip,
    at,
    subject: tip ? "Edits between turns" : "Start of session",
    trailers: { Kind: tip ? "edits" : "start", Snapshot: snapshot ? undefined : "none" },
    snapshot: snapshot ?? emptySnapshot(objects),
  });
}

function runningIn(journal: Journal): RunningTurn {
  if (!journal.state.running) throw new Error("no turn is running");
  return journal.state.running;
}

/** An agent makes one writing call at a time, so its earlier one has ended, even if unreported as a denied call is. */
function withoutEarlierCalls({ open }: Activity, call: Call): Call[] {
  return open.filter(({ actor }) => actor !== call.actor);
}

export function beforeCall(runningTurns: RunningTurns, journal: Journal, call: Call): void {
  const { activity } = runningIn(journal);
  const steps = runningTurns.observe({ journal });
  const open = [...withoutEarlierCalls(activity, call), call];
  const next: Activity = { watch: "calls", open, lead: call.actor ? activity.lead : call.id };
  journal.append({ type: "tool_stepped", at: runningTurns.workspace.host.now(), steps, activity: next });
}

export function afterCall(runningTurns: RunningTurns, journal: Journal, call: Call): void {
  const { activity } = runningIn(journal);
  const open = activity.open.filter(({ id }) => id !== call.id);
  const lead = call.actor ? activity.lead : call.id;
  const at = runningTurns.workspace.host.now();
  const steps = runningTurns.observe({ journal, activity: { ...activity, open: [...open, call], lead } });
  journal.append({
    type: "tool_stepped",
    at,
    steps,
    activity: { watch: activity.watch, open, lead, ended: { call, at } },
  });
}

export interface TurnEnd {
  outcome: Outcome;
  conversation: Conversation;
  /** No end was signalled. The turn ends at its last snapshot, and what changed after that may be the user's. */
  cutOff?: boolean;
  activity?: Activity;
  /** For a merge turn: the fork's commit, its turns, and the digest of them that is to wait. */
  merge?: { commit: string; merged: Merged; digest?: Digest };
}

export function endTurn(
  runningTurns: RunningTurns,
  journal: Journal,
  { outcome, conversation, cutOff, activity, merge }: TurnEnd,
): void {
  const { workspace } = runningTurns;
  const { objects, refs } = workspace.repository;
  const running = runningIn(journal);
  const { number, turnId, kind, agent, base, project, continues } = running;
  const steps = runningTurns.observe({ journal, activity, cutOff });
  const hasSnapshot = running.hasSnapshot && (cutOff === true || runningTurns.snapshotFor(running) !== undefined);
  const snapshot = snapshotOf(objects, (hasSnapshot && (cutOff ? running.steps : steps)) || base);
  const marks = new Map<string, "foreign" | "unknown">();
  for (const step of hasSnapshot ? readSteps(objects, base, steps) : []) {
    for (const { path, mark } of step.marks)
      marks.set(path, mark === "foreign" && marks.get(path) !== "unknown" ? mark : "unknown");
  }
  const prompt = journal.runningPrompt();
  const paths = Array.from(marks, ([path, owner]) => ({ path, owner }));
  const heading = { turnId, prompt, outcome, paths };
  const spanKind = continues ? "supplement" : kind;
  const span = writeSpan(objects, {
    kind: spanKind,
    turn: { number, turnId },
    base,
    merged: merge?.commit,
    steps,
    hasSnapshot,
    snapshot,
    ...redactedContent(workspace, journal, spanKind, heading, conversation),
    at: workspace.host.now(),
    details: {
      Agent: agent,
      Model: conversation.model,
      Outcome: outcome,
      Head: project.commit,
      Branch: project.branch,
    },
  });
  const { usage, model, cursor } = conversation;
  const result = { at: workspace.host.now(), span, usage, model, cursor };
  if (continues) journal.append({ type: "turn_supplemented", ...result, number });
  else
    journal.append({
      type: "turn_ended",
      ...result,
      outcome,
      project: refs.head(),
      promptId: conversation.promptId,
      merged: merge?.merged,
      digest: merge?.digest,
    });
}

/** Adds conversation that arrived after its turn had ended. Commits are never amended. */
export function supplementTurn(
  workspace: Workspace,
  journal: Journal,
  turn: TurnRecord,
  conversation: Conversation,
): void {
  const { number, turnId, outcome } = turn;
  const base = lastCommitOf(turn);
  const { objects } = workspace.repository;
  const span = writeSpan(objects, {
    kind: "supplement",
    turn,
    base,
    hasSnapshot: false,
    snapshot: snapshotOf(objects, base),
    ...redactedContent(workspace, journal, "supplement", { turnId, prompt: "", outcome, paths: [] }, conversation),
    at: workspace.host.now(),
  });
  const { usage, model, cursor } = conversation;
  journal.append({ type: "turn_supplemented", at: workspace.host.now(), number, span, usage, model, cursor });
}

/** What a span stores of a conversation. If the agent's log gave no item for a turn's prompt, one is added. */
function redactedContent(
  { config }: Workspace,
  journal: Journal,
  kind: NewSpan["kind"],
  heading: TranscriptHeading,
  conversation: Conversation,
): Pick<NewSpan, "transcript" | "native" | "attachments"> {
  const redacted = redactConversation(conversation, journal.secrets.mask, config.limits.toolText);
  const { items, native, attachments } = redacted;
  if (kind === "turn" && heading.prompt !== "" && !items.some((item) => item.kind === "user_message"))
    items.unshift(promptItem(heading.turnId, heading.prompt));
  return { transcript: transcriptOf(heading, redacted), native, attachments };
}
