/** The life of a turn: begin, steps, end. Each function stages events; the caller commits the journal. */

import { FORMAT } from "../../git/base/stored-json";
import { snapshotOf } from "../../git/snapshot/view";
import { preview } from "../base/text";
import type { Activity } from "../model/calls";
import { type Conversation, redactConversation } from "../model/conversation";
import type { Digest } from "../model/digest";
import type { GitProgress } from "../model/state";
import {
  hasLeftRunning,
  type LogCursor,
  lastCommitOf,
  type Merged,
  type RunningTurn,
  type TurnKind,
  type TurnRecord,
} from "../model/state";
import type { Outcome, Transcript } from "../model/transcript";
import { promptItem } from "../model/transcript";
import { previewOfTurn } from "../model/turn-preview";
import { redactText } from "../secrets/redact";
import { familyRoot } from "../store/family";
import { noteFilesStayed } from "../store/held-turns";
import { Journal } from "../store/journal";
import { adoptSession, type Home } from "../store/local";
import { headOf } from "../store/moment";
import { shownMember } from "../store/shown";
import { type NewSpan, type TranscriptHeading, transcriptOf, writeSpan } from "../store/spans";
import { latestSnapshot, readSteps, type Step } from "../store/steps";
import { shortId, type Workspace } from "../store/workspace";
import { baseCommit } from "./base-commit";
import { gitAtStart } from "./git-in-turn";
import { observe, observeTurn } from "./observe";
import { protectFiles } from "./protect";
import { forgetQuestionsOf } from "./question";
import { withoutUncapturedFiles } from "./quoted-files";
import type { RunningTurns } from "./running-turns";
import { withSubAgentsWork } from "./sub-agents";
import { TRUST_AT_PROMPT, trustAtEnd } from "./trust";
import { EARLY_SECRET_WARNING, markerWarning, takeLossWarning } from "./warnings";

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
  forgotUndone?: true;
  cursor?: LogCursor;
  /** The waiting digests go to the model with this prompt. */
  takesDigests?: boolean;
  /** `send` runs it, and will end it. */
  isDriven?: boolean;
  /** Nothing of the turn writes until a call of it has been announced, with a snapshot of its own. */
  awaitsFirstCall?: boolean;
  /** Take up the newest turn again, either from the files as they are or from where it left them. */
  continues?: "from_now" | "from_its_end";
}

function gitAtEnd(turn: TurnRecord | undefined): GitProgress | undefined {
  const git = turn?.spans.findLast((span) => span.git)?.git;
  return git && { ...git, made: undefined };
}

export function beginTurn(runningTurns: RunningTurns, journal: Journal, start: TurnStart): RunningTurn {
  const { workspace } = runningTurns;
  const { repository, host } = workspace;
  const { agent, activity, kind = "turn", promptId, cursor, owner, log, takesDigests } = start;
  const earlier = start.continues && journal.turn(journal.state.last);
  const trust = start.awaitsFirstCall ? TRUST_AT_PROMPT : undefined;
  // The other turns get a step first, so that what this turn does from here on is not charged to their open calls.
  if (start.continues !== "from_its_end") observe(runningTurns, { trust });
  const snapshot = runningTurns.snapshot(trust);
  if (start.continues !== "from_its_end") protectFiles(runningTurns, snapshot);
  const prompt = redactText(start.prompt, journal.secrets.mask);
  const at = host.now();
  const resumesAt = earlier && lastCommitOf(earlier);
  const turn: RunningTurn = {
    number: earlier?.number ?? journal.state.nextNumber,
    turnId: earlier?.turnId ?? host.uuid(),
    kind,
    continues: earlier !== undefined,
    at,
    // In a prompt of our own, the first line says all that a list needs.
    preview: earlier?.preview ?? preview(kind === "turn" ? prompt : (prompt.split("\n", 1)[0] ?? "")),
    agent,
    promptId,
    forgotUndone: start.forgotUndone,
    project: headOf(workspace),
    base:
      resumesAt && start.continues === "from_its_end"
        ? resumesAt
        : baseCommit(workspace, journal, resumesAt ?? journal.state.tip, snapshot),
    hasSnapshot:
      snapshot !== undefined && (start.continues !== "from_its_end" || earlier?.spans[0].hasSnapshot === true),
    activity: earlier && hasLeftRunning(earlier) ? { ...activity, hasBackground: true, leftRunning: true } : activity,
    git: (start.continues === "from_its_end" && gitAtEnd(earlier)) || gitAtStart(workspace),
  };
  const active = new Set([...runningTurns.journals().map(({ id }) => id), journal.id]);
  const driven = start.isDriven ? turn.turnId : undefined;
  const shown = runningTurns.openIfSound(shownMember(repository, journal.state) ?? "");
  if (shown && shown.id !== journal.id) noteFilesStayed(workspace, shown, journal);
  adoptSession(workspace, journal.id, {
    owner,
    log,
    driven,
    active: [...active].sort(),
    family: familyRoot(journal.state),
  });
  journal.append({ type: "turn_begun", at, turn, prompt, cursor, takesDigests });
  return turn;
}

function runningIn(journal: Journal): RunningTurn {
  if (!journal.state.running) throw new Error("no turn is running");
  return journal.state.running;
}

export interface TurnEnd {
  outcome: Outcome;
  conversation: Conversation;
  /** No end was signalled. The turn ends at its last snapshot, and what changed after that may be the user's. */
  cutOff?: boolean;
  activity?: Activity;
  /** The id of a call that ends together with the turn. */
  ending?: string;
  /** The sub-agents that go on working. */
  stillWorking?: readonly string[];
  /** The agent says that no command is running in the background. */
  commandsAreOver?: boolean;
  /** For a merge turn: the fork's commit, its turns, and the digest of them that is to wait. */
  merge?: { commit: string; merged: Merged; digest?: Digest };
}

/** The changed paths that are not surely the turn's own. One that had several kinds of writer is `unknown`. */
function doubtedPaths(steps: readonly Step[]): Transcript["paths"] {
  const owners = new Map<string, Transcript["paths"][number]["owner"]>();
  for (const { path, mark } of steps.flatMap(({ marks }) => marks)) {
    const owner = mark === "foreign" || mark === "git" ? mark : "unknown";
    owners.set(path, (owners.get(path) ?? owner) === owner ? owner : "unknown");
  }
  return Array.from(owners, ([path, owner]) => ({ path, owner }));
}

/** Returns what the user should be warned of. */
export function endTurn(
  runningTurns: RunningTurns,
  journal: Journal,
  { outcome, conversation, cutOff, activity, ending, stillWorking, commandsAreOver, merge }: TurnEnd,
): string[] {
  const { workspace } = runningTurns;
  const { objects } = workspace.repository;
  const running = runningIn(journal);
  const { number, turnId, kind, agent, base, project, continues } = running;
  forgetQuestionsOf(workspace, journal.id);
  const trust = cutOff ? undefined : trustAtEnd(activity ?? running.activity);
  const signalled = outcome === "completed" ? "stopped" : "interrupted";
  const {
    steps,
    git,
    activity: atEnd,
  } = observeTurn(runningTurns, {
    journal,
    activity,
    ending,
    stillWorking,
    isOver: cutOff ? "cut_off" : signalled,
    trust,
  });
  const hasSnapshot =
    running.hasSnapshot && (cutOff === true || runningTurns.snapshotFor(running, trust) !== undefined);
  const ownSteps = cutOff ? running.steps : steps;
  const snapshot = latestSnapshot(objects, { base, steps: hasSnapshot ? ownSteps : undefined });
  const asked = journal.runningPrompt();
  // The turn may have put a value from its prompt into a credential file.
  const prompt = redactText(asked, journal.secrets.mask);
  const paths = doubtedPaths(hasSnapshot ? readSteps(objects, base, steps) : []);
  const heading = { turnId, prompt, outcome, paths };
  const spanKind = continues ? "supplement" : kind;
  const warning = hasSnapshot && kind === "turn" ? markerWarning(workspace, running, snapshot) : undefined;
  const notices = warning ? [{ itemId: `${turnId}:marker`, kind: "notice", text: warning, status: "completed" }] : [];
  const whole = withSubAgentsWork(journal, conversation, continues ? journal.turn(number) : undefined, stillWorking);
  const said = { ...whole, items: [...whole.items, ...notices] };
  const written = writeSpan(objects, {
    kind: spanKind,
    turn: { number, turnId },
    base,
    merged: merge?.commit,
    steps,
    hasSnapshot,
    snapshot,
    ...redactedContent(workspace, journal, spanKind, heading, said),
    at: workspace.host.now(),
    details: {
      Agent: agent,
      Model: conversation.model,
      Outcome: outcome,
      Head: project.commit,
      Branch: project.branch,
    },
  });
  const mayRunOn = atEnd.leftRunning || atEnd.open.some(({ goesOn }) => goesOn);
  const leftRunning = (mayRunOn && !commandsAreOver) || undefined;
  // A turn that is closed from another worktree leaves no word on where it ran.
  const span = hasSnapshot ? { ...written, worktree: runningTurns.identity(), git, leftRunning } : written;
  const { usage, model, cursor } = whole;
  // What else the user sent is known only now, from the log.
  const isWordless = running.preview === "" && conversation.items.some((item) => item.kind === "user_message");
  const result = { at: workspace.host.now(), span, usage, model, cursor };
  if (continues) journal.append({ type: "turn_supplemented", ...result, number });
  else
    journal.append({
      type: "turn_ended",
      ...result,
      outcome,
      project: headOf(workspace),
      promptId: conversation.promptId,
      merged: merge?.merged,
      digest: merge?.digest,
      preview: prompt === asked && !isWordless ? undefined : previewOfTurn(prompt, conversation.items),
    });
  return [
    ...takeLossWarning(workspace, turnId),
    ...notices.map(({ text }) => text),
    ...(prompt === asked ? [] : [EARLY_SECRET_WARNING]),
  ];
}

/** Adds conversation that arrived after its turn had ended. Commits are never amended. */
export function supplementTurn(workspace: Workspace, journal: Journal, turn: TurnRecord, late: Conversation): void {
  const conversation = withSubAgentsWork(journal, late, turn);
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
  workspace: Workspace,
  journal: Journal,
  kind: NewSpan["kind"],
  heading: TranscriptHeading,
  conversation: Conversation,
): Pick<NewSpan, "transcript" | "native" | "attachments"> {
  const storable = withoutUncapturedFiles(workspace, conversation);
  const redacted = redactConversation(storable, journal.secrets.mask, workspace.config.limits.toolText);
  const { items, native, attachments } = redacted;
  if (kind === "turn" && heading.prompt !== "" && !items.some((item) => item.kind === "user_message"))
    items.unshift(promptItem(heading.turnId, heading.prompt));
  return { transcript: transcriptOf(heading, redacted), native, attachments };
}
