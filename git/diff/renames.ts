import { baseName } from "../base/paths";
import { collectIfLarge } from "../objects/memory";
import type { ObjectStore } from "../objects/store";
import { type Change, isContent } from "../snapshot/compare";
import type { SnapshotEntry } from "../snapshot/view";
import { type Profile, profileOf, similarity } from "./similarity";

/** As in git: half of the content has to be shared. With three quarters and the same name, no other file is tried. */
const MIN_SIMILARITY = 0.5;
const NAMESAKE_SIMILARITY = 0.75;
/** Beyond this many pairs, files of different names are not compared. It is git's default limit. */
const MAX_PAIRS = 1000 * 1000;

/** Gives the bytes of a file or link. */
export type ReadEntry = (entry: SnapshotEntry, path: string) => Buffer;

export function readFrom(objects: ObjectStore): ReadEntry {
  return ({ id }) => objects.read(id, "blob");
}

interface Candidate {
  path: string;
  entry: SnapshotEntry;
}

function candidates(changes: readonly Change[], present: "from" | "to", absent: "from" | "to"): Candidate[] {
  return changes.flatMap(({ path, [present]: entry, [absent]: other }) =>
    entry && isContent(entry) && !isContent(other) ? [{ path, entry }] : [],
  );
}

const nameOf = ({ path }: Candidate) => baseName(path);
const contentOf = ({ entry }: Candidate) => `${entry.type} ${entry.id}`;

class Pairing {
  /** Old path to new path. */
  readonly renames = new Map<string, string>();
  private readonly profiles = new Map<string, Profile>();
  private readonly sources: Set<Candidate>;
  private readonly targets: Set<Candidate>;

  constructor(
    changes: readonly Change[],
    private readonly read: ReadEntry,
  ) {
    this.sources = new Set(candidates(changes, "from", "to"));
    this.targets = new Set(candidates(changes, "to", "from"));
  }

  pairEqual(keyOf: (candidate: Candidate) => string): void {
    if (this.sources.size === 0) return;
    const waiting = Map.groupBy([...this.targets].reverse(), keyOf);
    for (const source of this.sources) this.pair(source, waiting.get(keyOf(source))?.pop());
  }

  /** Leaves only what is worth comparing by likeness. */
  narrow(matters: (path: string) => boolean): void {
    for (const source of this.sources)
      if (source.entry.type !== "file" || !matters(source.path)) this.sources.delete(source);
    for (const target of this.targets) if (target.entry.type !== "file") this.targets.delete(target);
  }

  /** Files whose name is the only one of its kind on each side. */
  pairNamesakes(): void {
    const targets = Map.groupBy(this.targets, nameOf);
    for (const [name, [source, otherSource]] of Map.groupBy(this.sources, nameOf)) {
      const [target, otherTarget] = targets.get(name) ?? [];
      if (!source || !target || otherSource || otherTarget) continue;
      const score = similarity(this.profile(source), this.profile(target), NAMESAKE_SIMILARITY);
      if (score >= NAMESAKE_SIMILARITY) this.pair(source, target);
    }
  }

  pairMostAlike(): void {
    if (this.sources.size === 0 || this.sources.size * this.targets.size > MAX_PAIRS) return;
    const scored: { source: Candidate; target: Candidate; score: number; isNamesake: boolean }[] = [];
    for (const target of this.targets) {
      const profile = this.profile(target);
      for (const source of this.sources) {
        const score = similarity(this.profile(source), profile, MIN_SIMILARITY);
        if (score >= MIN_SIMILARITY)
          scored.push({ source, target, score, isNamesake: nameOf(source) === nameOf(target) });
      }
      this.profiles.delete(target.entry.id);
    }
    scored.sort((a, b) => b.score - a.score || Number(b.isNamesake) - Number(a.isNamesake));
    for (const { source, target } of scored) this.pair(source, target);
  }

  private pair(source: Candidate, target: Candidate | undefined): void {
    if (!target || !this.sources.has(source) || !this.targets.has(target)) return;
    this.renames.set(source.path, target.path);
    this.sources.delete(source);
    this.targets.delete(target);
    for (const { entry } of [source, target]) this.profiles.delete(entry.id);
  }

  private profile({ entry, path }: Candidate): Profile {
    const known = this.profiles.get(entry.id);
    if (known) return known;
    const profile = profileOf(this.read(entry, path));
    this.profiles.set(entry.id, profile);
    collectIfLarge(profile.size);
    return profile;
  }
}

/**
 * Pairs removed files with added ones as `git diff` does: old path to new path. Identical content first, then the most
 * alike. Only the removed paths for which `matters` holds are compared by likeness.
 */
export function pairRenames(
  changes: readonly Change[],
  read: ReadEntry,
  matters: (path: string) => boolean = () => true,
): Map<string, string> {
  const pairing = new Pairing(changes, read);
  pairing.pairEqual((candidate) => `${contentOf(candidate)} ${nameOf(candidate)}`);
  pairing.pairEqual(contentOf);
  pairing.narrow(matters);
  pairing.pairNamesakes();
  pairing.pairMostAlike();
  return pairing.renames;
}

/** The renames along which edits and authors are followed. Links and empty files are equal too often by chance. */
export function findRenames(
  objects: ObjectStore,
  changes: readonly Change[],
  matters: (path: string) => boolean,
): Map<string, string> {
  const empty = objects.hash("blob", Buffer.alloc(0));
  const isTelling = (entry: SnapshotEntry | undefined) => entry?.type === "file" && entry.id !== empty;
  const telling = changes.filter(({ from, to }) => isTelling(from) || isTelling(to));
  return pairRenames(telling, readFrom(objects), matters);
}
