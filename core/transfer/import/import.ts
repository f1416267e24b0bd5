/**
 * An import writes one pack without holding the repository's lock, so that no hook waits for it. Only once every log
 * has been read does it take the lock, move the pack in and move the journals.
 */

import { OUR_PACKS } from "../../../git/maintenance/inventory";
import { Staging } from "../../../git/maintenance/staging";
import { PackWriter } from "../../../git/objects/pack-writer";
import { lockJob } from "../../../git/repository/lock";
import { shareNewFiles } from "../../../git/repository/shared-permissions";
import type { PassedOver, Source } from "../../agents/shared/logs/source";
import { UserError } from "../../base/errors";
import { KnownSessions, storedName } from "../../logs/known-sessions";
import { type Failure, type OpenLog, type Survey, survey } from "../../logs/survey";
import { ofSubAgent } from "../../logs/unreadable";
import { type ImportSource, titleOf } from "../../model/state";
import { locked } from "../../record/lock";
import { commitAll, JOURNALS, type Journal, SESSIONS } from "../../store/journal";
import { finishArrivals, removeLeftovers } from "../../store/leftovers";
import { adoptSession, currentSessionId, sessionHome } from "../../store/local";
import type { LockedWorkspace, Workspace } from "../../store/workspace";
import { packRefs } from "../../upkeep/pack-refs";
import { stage } from "./stage";

export interface Skipped {
  /** Bookkeeping, and rows of unknown types. */
  rows: number;
  duplicateRows: number;
  cutLines: number;
  /** Lines that are not one JSON object. The whole rows in them are imported. */
  damagedLines: number;
  abandonedTurns: number;
  attachments: number;
}

export interface ImportedSession {
  id: string;
  /** All its live turns, and how many of them are new. */
  turns: number;
  added: number;
  state: "created" | "updated" | "unchanged";
  title: string;
  source: string;
  origin: ImportSource;
  skipped: Skipped;
  notes: string[];
}

export interface ImportReport {
  sessions: ImportedSession[];
  /** Logs that were left out because hooks have recorded them. */
  recorded: { source: string; session: string }[];
  /** Logs that were left out because their sessions were deleted. */
  deleted: { source: string }[];
  failures: Failure[];
}

const MOST_LINES_NAMED = 5;

function notesOnDamage({ name, skipped: { damagedLines } }: Source): string[] {
  if (damagedLines.length === 0) return [];
  const named = damagedLines.slice(0, MOST_LINES_NAMED).join(", ");
  const more = damagedLines.length > MOST_LINES_NAMED ? ` and ${damagedLines.length - MOST_LINES_NAMED} more` : "";
  const lines = `${damagedLines.length === 1 ? "line" : "lines"} ${named}${more}`;
  return [`${name} is damaged at ${lines}. Only the whole rows there were read, so a message may be missing.`];
}

function importOne(workspace: Workspace, known: KnownSessions, open: OpenLog) {
  const { name, sources, log, importSource, onProgress } = open;
  if (log.turns.length === 0 && log.subAgent)
    throw ofSubAgent(name, log.subAgent.parent && storedName(log.subAgent.parent));
  if (log.turns.length === 0)
    throw new UserError(
      "invalid_input",
      `${name} holds no conversation.`,
      "`mendcode import --list` shows those that do.",
    );
  const earlier = known.importedFrom(importSource);
  const recorded = known.recordedFrom(importSource);
  const staged = stage(workspace, { name, log, importSource, earlier, onProgress });
  const { journal, added, isRevised, lostAttachments } = staged;
  const twice = recorded ? [`Hooks have recorded it too, in session ${recorded.id}.`] : [];
  const stateIfKnown = added > 0 || isRevised ? "updated" : "unchanged";
  const total = (count: (skipped: PassedOver) => number) =>
    sources.reduce((sum, { skipped }) => sum + count(skipped), 0);
  const session: ImportedSession = {
    id: journal.id,
    turns: journal.state.liveTurns,
    added,
    state: earlier ? stateIfKnown : "created",
    title: titleOf(journal.state),
    source: name,
    origin: importSource,
    skipped: {
      rows: log.otherRows,
      duplicateRows: total(({ duplicateRows }) => duplicateRows) + (log.duplicateRows ?? 0),
      cutLines: total(({ cutLines }) => cutLines),
      damagedLines: total(({ damagedLines }) => damagedLines.length),
      abandonedTurns: log.abandoned.length,
      attachments: lostAttachments,
    },
    notes: [...sources.flatMap(notesOnDamage), ...(log.notes ?? []), ...staged.notes, ...twice],
  };
  return { journal, session };
}

/** An import that was killed before its journal moved has left the home of a session that never came to exist. */
function makeCurrent(writer: LockedWorkspace, id: string): void {
  const { repository } = writer;
  const exists = (other: string) => [SESSIONS, JOURNALS].some((prefix) => repository.refs.read(prefix + other));
  for (const other of sessionHome.keys(repository)) if (!exists(other)) sessionHome.remove(writer, other);
  adoptSession(writer, id);
}

function commit(writer: LockedWorkspace, staging: Staging, journals: readonly Journal[]): void {
  const { repository } = writer;
  const moved = journals.find(({ id, stored }) => repository.refs.read(JOURNALS + id) !== stored);
  if (moved) throw new UserError("busy", `Session ${moved.id} changed during the import.`, "Run the command again.");
  staging.moveIn();
  const [newest] = journals;
  if (newest && !newest.stored && !currentSessionId(repository)) makeCurrent(writer, newest.id);
  commitAll(writer, journals);
}

export function importLogs(workspace: Workspace, plan: Survey): ImportReport {
  const { repository } = workspace;
  const { objects } = repository;
  using _alone = lockJob(repository, "import");
  locked(workspace, ({ lock }) => removeLeftovers(repository, lock));
  using _shared = shareNewFiles(repository.config);
  using staging = new Staging(repository, "import");
  using pack = new PackWriter(staging.packFolder, objects.hashName, OUR_PACKS);
  const known = new KnownSessions(repository);
  const report: ImportReport = { sessions: [], recorded: [], deleted: [], failures: [] };
  const journals: Journal[] = [];
  report.failures = survey(workspace, plan, (open) => {
    const recorded = plan.isSearch && known.recordedFrom(open.importSource);
    if (recorded) {
      report.recorded.push({ source: open.name, session: recorded.id });
      return;
    }
    if (plan.isSearch && !plan.withDeleted && known.isDeleted(open.importSource)) {
      report.deleted.push({ source: open.name });
      return;
    }
    using _diverted = objects.divertTo(pack);
    const { size } = pack;
    try {
      const { journal, session } = importOne(workspace, known, open);
      report.sessions.push(session);
      if (session.state !== "unchanged") journals.push(journal);
    } catch (error) {
      pack.truncate(size);
      throw error;
    }
  });
  if (report.sessions.length === 0) return report;
  if (journals.length > 0) {
    pack.seal();
    pack.publish(OUR_PACKS);
  }
  const unchanged = report.sessions.flatMap(({ id, state }) => (state === "unchanged" ? [id] : []));
  locked(workspace, (writer) => {
    commit(writer, staging, journals);
    finishArrivals(writer, unchanged);
  });
  packRefs(workspace);
  return report;
}
