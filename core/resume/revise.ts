/** A revision is one more span of its turn, holding the whole conversation anew. The earlier ones stay as they are. */

import { snapshotOf } from "../../git/snapshot/view";
import { findAdapter } from "../agents/registry";
import { editRows } from "../agents/shared/reader/editing";
import { UserError } from "../base/errors";
import { preview } from "../base/text";
import { lastCommitOf, type TurnRecord } from "../model/state";
import type { Item, Transcript } from "../model/transcript";
import { requireIdle } from "../record/abandoned";
import { catchUpWithLatestLog } from "../record/late-rows";
import { writeSession } from "../record/open-session";
import { redactText } from "../secrets/redact";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { removeLeftovers } from "../store/leftovers";
import { writeSpan } from "../store/spans";
import { readNativeRows, readTranscript } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { selectItems } from "./messages";

export interface RevisionTarget {
  session?: string;
  turn?: string;
  /** A message or a part. */
  address: string;
  expectedRevision?: number;
}

export interface Revising extends RevisionTarget {
  /** Its new text. Without one, it is deleted. */
  text?: string;
}

export interface Revised {
  session: string;
  turn: number;
  revision: number;
  itemIds: string[];
  deleted: boolean;
}

/** The session's revision is its number of events. If two readings give the same one, nothing changed between them. */
export function revisionOf({ state }: Journal): number {
  return state.events;
}

export function requireEditable({ config }: Workspace): void {
  if (config.edit.enabled) return;
  throw new UserError(
    "invalid_input",
    "Editing recorded conversations is turned off.",
    "Allow it with `edit: { enabled: true }` in .mendcode.yaml or in your own config.",
  );
}

/** The part whose text an edit replaces: the only part chosen, or else the only reply among the chosen parts. */
export function textPartOf(chosen: readonly Item[]): Item {
  const [item, ...others] = chosen.length === 1 ? chosen : chosen.filter(({ kind }) => kind === "agent_message");
  if (!item || others.length > 0)
    throw new UserError("ambiguous", "That message has several parts.", "Name one of them, such as 2.1.");
  if (item.kind !== "reasoning") return item;
  throw new UserError("invalid_input", "Reasoning is signed, so it cannot be reworded.", "Delete it with --delete.");
}

/** A sub-agent's result is stored both as the item's text and in `subAgent`, so both are replaced. */
function reworded(item: Item, text: string): Item {
  const subAgent = item.subAgent?.result === undefined ? item.subAgent : { ...item.subAgent, result: text };
  return { ...item, text, subAgent, truncated: undefined, provisional: undefined };
}

function revisedTranscript(old: Transcript, chosen: readonly Item[], text: string | undefined): Transcript {
  const items = old.items.flatMap((item) => {
    if (!chosen.includes(item)) return [item];
    return text === undefined ? [] : [reworded(item, text)];
  });
  const isSaid = ({ kind }: Item) => kind === "user_message";
  // The user's own shell command may come first, and an imported revert has only a notice.
  const asked = old.items.find((item) => item.text === old.prompt) ?? old.items.find(isSaid);
  const prompt = asked && chosen.includes(asked) ? (text ?? items.find(isSaid)?.text ?? "") : old.prompt;
  return { ...old, items, prompt };
}

export function inexact(turn: TurnRecord, why: string): UserError {
  return new UserError(
    "conflict",
    `${why} Nothing was changed.`,
    `Take the turn back with \`mendcode undo ${turn.number}\`, or start afresh with \`mendcode handoff\`.`,
  );
}

/** Rows that reach an agent's log after its turn's last hook have to be in the record before they can be matched. */
export function sessionToRevise(workspace: Workspace, name: string | undefined): Journal {
  return writeSession(workspace, name, (journal, _, writer) => {
    removeLeftovers(writer.repository, writer.lock);
    if (!journal.state.running) catchUpWithLatestLog(writer, journal);
    journal.commit(writer);
    return journal;
  });
}

/** A turn as it stands once the lock is held. `selected` are the items at the address. */
interface Original {
  journal: Journal;
  turn: TurnRecord;
  old: Transcript;
  selected: Item[];
}

/** The turn's whole conversation anew, and what the caller is to be told of the change. */
interface Revision<Result> {
  transcript: Transcript;
  native: unknown[];
  result: Result;
}

export function writeRevision<Result>(
  workspace: Workspace,
  request: RevisionTarget,
  change: (original: Original) => Revision<Result>,
): Result & Pick<Revised, "session" | "turn" | "revision"> {
  requireEditable(workspace);
  const { objects } = workspace.repository;
  const before = sessionToRevise(workspace, request.session);
  const expected = request.expectedRevision ?? revisionOf(before);
  return writeSession(workspace, before.id, (journal, runningTurns, writer) => {
    requireIdle(runningTurns, journal);
    if (revisionOf(journal) !== expected) {
      throw new UserError(
        "conflict",
        `Session ${journal.id} is at revision ${revisionOf(journal)}, not ${expected}. Nothing was changed.`,
        "Read it again with `mendcode edit`, and repeat the change.",
      );
    }
    const turn = findTurn(journal, request.turn);
    if (turn.undone)
      throw new UserError("invalid_input", `Turn ${turn.number} is undone.`, "Bring it back with `mendcode redo`.");
    const old = readTranscript(objects, turn);
    const selected = selectItems(old.items, request.address, turn.number);
    const { transcript, native, result } = change({ journal, turn, old, selected });

    const base = lastCommitOf(turn);
    const at = workspace.host.now();
    const span = writeSpan(objects, {
      kind: "revision",
      turn,
      base,
      at,
      hasSnapshot: false,
      snapshot: snapshotOf(objects, base),
      transcript,
      native,
    });
    const shown = transcript.prompt === old.prompt ? undefined : preview(transcript.prompt);
    journal.append({ type: "turn_revised", at, number: turn.number, span, preview: shown });
    journal.commit(writer);
    return { session: journal.id, turn: turn.number, revision: revisionOf(journal), ...result };
  });
}

export async function revise(workspace: Workspace, request: Revising): Promise<Revised> {
  const { objects } = workspace.repository;
  return writeRevision(workspace, request, ({ journal, turn, old, selected }) => {
    const adapter = findAdapter(turn.agent);
    const text = request.text === undefined ? undefined : redactText(request.text, journal.secrets.mask);
    const chosen = text === undefined ? selected : [textPartOf(selected)];
    if (text?.trim() === "")
      throw new UserError("invalid_input", "The new text is empty.", "To take the message out, use --delete.");
    if (text === chosen[0]?.text) throw new UserError("nothing_new", "That is its text already.", "Give a new text.");
    const transcript = revisedTranscript(old, chosen, text);

    let native = readNativeRows(objects, turn);
    if (native.length > 0) {
      const edited = adapter && editRows(adapter.reader, native, old.items, chosen, text);
      if (!edited || edited.unmatched) {
        const unmatched = edited?.unmatched ?? chosen[0];
        const what = preview(unmatched?.text || (unmatched?.tool?.name ?? ""), 40);
        throw inexact(turn, `"${what}" cannot be matched exactly in ${adapter?.title ?? turn.agent}'s own history.`);
      }
      if (old.items[0]?.kind === "user_message" && (transcript.items[0]?.kind ?? "user_message") !== "user_message")
        throw inexact(turn, "An agent cannot resume a reply that has no prompt: reword it, or delete the reply first.");
      native = edited.rows;
    }
    return { transcript, native, result: { itemIds: chosen.map(({ itemId }) => itemId), deleted: !text } };
  });
}
