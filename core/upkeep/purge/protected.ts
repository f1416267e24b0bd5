/** Purging the protected copies. A version that holds the text is deleted whole: with a marker in it, it is of no use. */
import { collectIfLarge } from "../../../git/objects/memory";
import type { Repository } from "../../../git/repository/repository";
import { readRecords, writeRecords } from "../../store/protected-changes";
import { forgetCopies, forgetLargeProtected, namedVersions, sweepProtected } from "../../store/protected-versions";
import type { LockedWorkspace } from "../../store/workspace";
import type { Scrubber } from "./scrubber";

export interface ProtectedPurge {
  /** The files of which a version is deleted. */
  files: string[];
  /** Those among them that are in a worktree now, and so will be copied again. */
  current: string[];
  /** Call it once the safety copies have been purged. */
  apply(): void;
}

export class ProtectedSearch {
  private readonly verdicts = new Map<string, boolean>();

  /** Reads the copies, which may take long, so that `plan` has only the newest left to read under the lock. */
  constructor(
    private readonly repository: Repository,
    private readonly scrubber: Scrubber,
  ) {
    for (const { id } of namedVersions(repository)) this.holdsText(id);
  }

  plan(writer: LockedWorkspace): ProtectedPurge {
    const { repository, scrubber } = this;
    const { protectedObjects } = repository.local;
    const isHidden = (path: string) => scrubber.coversPath(path) || scrubber.name(path) !== path;
    const versions = [...namedVersions(repository)].filter(({ id }) => protectedObjects.has(id));
    const found = versions.filter(({ id, path }) => isHidden(path) || this.holdsText(id));
    const pathsOf = (some: typeof found) => [...new Set(some.map(({ path }) => scrubber.name(path)))].sort();
    const doomed = new Set(found.map(({ id }) => id));
    // Every empty file has this one.
    doomed.delete(protectedObjects.hash("blob", Buffer.alloc(0)));
    const apply = () => {
      const records = readRecords(repository).flatMap((record) => {
        const keeps = ({ path }: { path: string }) => !isHidden(path);
        if (record.steps.every(({ changes }) => changes.every(keeps))) return [];
        // The evidence names paths too, and serves only while a turn runs.
        const steps = record.steps.map((step) => ({
          ...step,
          changes: step.changes.filter(keeps),
          marks: step.marks.filter(keeps),
          evidence: undefined,
        }));
        return { ...record, steps };
      });
      if (versions.length + records.length === 0) return;
      writeRecords(writer, records);
      if (found.length > 0) forgetCopies(writer, doomed, isHidden);
      forgetLargeProtected(repository);
      sweepProtected(writer, new Set(namedVersions(repository).map(({ id }) => id)).difference(doomed));
    };
    return { files: pathsOf(found), current: pathsOf(found.filter(({ at }) => !Number.isFinite(at))), apply };
  }

  private holdsText(id: string): boolean {
    if (!this.scrubber.hasTexts) return false;
    return this.verdicts.getOrInsertComputed(id, () => {
      const content = this.repository.local.protectedObjects.find(id)?.content;
      collectIfLarge(content?.length ?? 0);
      return content !== undefined && this.scrubber.isIn(content);
    });
  }
}
