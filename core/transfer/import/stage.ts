import { FORMAT } from "../../../git/base/stored-json";
import type { SourceLog } from "../../agents/shared/logs/importer";
import { withinDepth } from "../../agents/shared/logs/refusals";
import { timeOf } from "../../agents/shared/logs/rows";
import { UserError } from "../../base/errors";
import type { Progress } from "../../base/progress";
import { preview } from "../../base/text";
import { importedTurns, storedName } from "../../logs/known-sessions";
import { firstWordsOf } from "../../logs/title";
import type { ImportSource, TurnRecord } from "../../model/state";
import { redactText } from "../../secrets/redact";
import { Journal } from "../../store/journal";
import { shortId, type Workspace } from "../../store/workspace";
import { catchUp, startOf } from "./late-changes";
import { TurnWriter } from "./turn-writer";

/** An event is read whole, so a long session takes several. */
const TURNS_PER_EVENT = 500;

export interface LogToStage {
  name: string;
  log: SourceLog;
  importSource: ImportSource;
  /** The session that it was imported as before. It is left untouched. */
  earlier: Journal | undefined;
  onProgress: Progress;
}

export interface Staged {
  journal: Journal;
  added: number;
  /** An earlier turn has grown, or was abandoned in the agent. */
  isRevised: boolean;
  lostAttachments: number;
  notes: string[];
}

function start({ host }: Workspace, journal: Journal, log: SourceLog, importSource: ImportSource): void {
  // A session without a title goes by its first prompt, so it needs one only if that prompt has no words.
  const words = log.title === undefined ? firstWordsOf(log) : undefined;
  const given = words && !words.isOpening ? words.prompt : log.title;
  const title = preview(redactText(given ?? "", journal.secrets.mask)) || undefined;
  const at = timeOf(log.startedAt) ?? startOf(log.turns[0]) ?? host.now();
  journal.append({ type: "session_started", at, format: FORMAT, id: journal.id, title, origin: importSource });
}

function requireNoRunningTurn({ id, state }: Journal): void {
  if (state.running)
    throw new UserError("busy", `Session ${id} has a turn running.`, "Import again when it has ended.");
}

export function stage(workspace: Workspace, { name, log, importSource, earlier, onProgress }: LogToStage): Staged {
  const journal = new Journal(workspace.repository, earlier?.id ?? shortId(workspace.host), earlier?.stored);
  journal.secrets.highest = Math.max(journal.secrets.highest, log.secrets ?? 0);
  if (!earlier) withinDepth(name, log.turns[0]?.line, () => start(workspace, journal, log, importSource));
  const known = importedTurns(earlier);
  const turns = new Map(log.turns.map((turn) => [storedName(turn.key), turn]));
  const afterKnown = [...turns.keys()].findLastIndex((key) => known.has(key)) + 1;
  const fresh = [...turns].slice(afterKnown);
  const missedEarlier = [...turns.keys()].slice(0, afterKnown).filter((key) => !known.has(key)).length;
  const writer = new TurnWriter(workspace, journal, importSource.format);

  const { isRevised, notes } = catchUp(journal, writer, { name, log, known, turns });
  if (missedEarlier > 0)
    notes.push(
      `The session lacks ${missedEarlier} of this copy's earlier turns, which cannot be put in between. ` +
        "To have them, delete the session and import again.",
    );
  if (isRevised || fresh.length > 0) requireNoRunningTurn(journal);

  for (let done = 0; done < fresh.length; done += TURNS_PER_EVENT) {
    const { nextNumber, last, updatedAt } = journal.state;
    const records = fresh.slice(done, done + TURNS_PER_EVENT).map(([imported, turn], offset): TurnRecord => {
      onProgress(done + offset, fresh.length);
      const number = nextNumber + offset;
      const place = { number, previous: offset === 0 ? last : number - 1, imported };
      return withinDepth(name, turn.line, () => writer.add(turn, place));
    });
    journal.append({ type: "turns_imported", at: Math.max(updatedAt, writer.clock), tip: writer.tip, turns: records });
  }
  journal.writeStaged();
  const { lostAttachments, unreadableTimes } = writer;
  if (unreadableTimes > 0)
    notes.push(`The time of ${unreadableTimes} of its turns is unreadable, so the last known time stands in.`);
  return { journal, added: fresh.length, isRevised, lostAttachments, notes };
}
