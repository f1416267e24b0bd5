/** Going through logs: one that was named, or those that agents keep of this project. */

import { isDiskFull } from "../../git/base/errors";
import type { FoundLog, Importer, SourceLog } from "../agents/shared/logs/importer";
import { withinDepth } from "../agents/shared/logs/refusals";
import { distinctIds } from "../agents/shared/logs/rows";
import { Source } from "../agents/shared/logs/source";
import { asUserError, type UserError } from "../base/errors";
import type { Progress } from "../base/progress";
import type { ImportSource } from "../model/state";
import type { Workspace } from "../store/workspace";
import { IMPORTERS, sniff, unrecognised } from "./formats";
import { importSourceOf } from "./known-sessions";

export interface Candidate extends FoundLog {
  /** Absent where the format has to be sniffed. */
  importer?: Importer;
}

export interface OpenLog {
  name: string;
  modifiedAt: number;
  /** The log's file, and then any earlier ones that it continues. */
  sources: Source[];
  log: SourceLog;
  importSource: ImportSource;
  /** For the work on this log. */
  onProgress: Progress;
}

export interface Failure {
  source: string;
  error: UserError;
}

export interface Survey {
  candidates: readonly Candidate[];
  /** The candidates were found, not named: one that cannot be read does not stop the rest. */
  isSearch: boolean;
  /** Stop at the first conversation. */
  onlyFirst?: boolean;
  /** A search also takes the conversations of deleted sessions. */
  withDeleted?: boolean;
  onProgress?: Progress;
}

function surroundingsOf({ repository, host, config }: Workspace) {
  return { root: repository.root, env: host.env, limit: config.limits.importSize };
}

/** Newest first. */
export async function findLogs(workspace: Workspace, only?: Importer): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const importer of only ? [only] : IMPORTERS)
    for (const log of (await importer.find?.(surroundingsOf(workspace))) ?? []) found.push({ ...log, importer });
  return found.sort((a, b) => b.modifiedAt - a.modifiedAt || b.name.localeCompare(a.name));
}

/**
 * Reads the outline of each log and hands it to `visit` while the log's files are open. A search passes over files
 * without a conversation. Of several files with the same conversation, it takes only the newest.
 */
export function survey(workspace: Workspace, plan: Survey, visit: (open: OpenLog) => void): Failure[] {
  const { candidates, isSearch, onlyFirst, onProgress } = plan;
  const surroundings = surroundingsOf(workspace);
  const failures: Failure[] = [];
  const seen = new Set<string>();
  for (const [done, { name, modifiedAt, open, importer: wanted }] of candidates.entries()) {
    if (onlyFirst && seen.size > 0) break;
    const report: Progress = (part, whole) =>
      onlyFirst ? onProgress?.(part, whole) : onProgress?.(done + part / whole, candidates.length);
    report(0, 1);
    try {
      using files = new DisposableStack();
      const source = files.use(open());
      const importer = sniff(source, wanted ? [wanted] : IMPORTERS);
      if (!importer && isSearch) continue;
      if (!importer) throw unrecognised(source, wanted);
      const sources = [source];
      const openFurther = (path: string) => {
        const further = files.use(Source.open(path, surroundings.limit));
        sources.push(further);
        return further;
      };
      const log = withinDepth(name, 1, () => importer.read(source, { ...surroundings, open: openFurther }));
      const distinct = distinctIds();
      for (const turn of log.turns) turn.key = distinct(turn.key);
      const importSource = importSourceOf(importer.name, log);
      const key = `${importSource.format} ${importSource.id}`;
      if (isSearch && (log.turns.length === 0 || seen.has(key))) continue;
      seen.add(key);
      visit({ name, modifiedAt, sources, log, importSource, onProgress: report });
    } catch (error) {
      const known = asUserError(error);
      if (!known || !isSearch || onlyFirst || isDiskFull(error)) throw error;
      failures.push({ source: name, error: known });
    }
  }
  return failures;
}
