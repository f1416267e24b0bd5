import fc from "fast-check";
import { discover } from "../../../git/repository/discovery";
import { RepositoryLock } from "../../../git/repository/lock";
import { Repository } from "../../../git/repository/repository";
import type { SnapshotPolicy } from "../../../git/snapshot/policy";
import { statCacheFile, takeSnapshot } from "../../../git/snapshot/scan";
import { SnapshotView } from "../../../git/snapshot/view";
import type { Sandbox } from "../sandbox";

export const OPEN_POLICY: SnapshotPolicy = {
  include: [],
  exclude: [],
  credentials: [],
  maxFileBytes: 1 << 25,
  maxNewBytes: 1 << 28,
  maxPaths: 1e6,
};

/** The repository as a new process would find it. */
export function open(repo: Sandbox, directory = repo.root): Repository {
  const location = discover(directory, repo.env);
  if (!location) throw new Error(`no repository at ${directory}`);
  return new Repository(location, repo.env);
}

export function scan(repo: Sandbox, policy: Partial<SnapshotPolicy> = {}, repository = open(repo)): SnapshotView {
  using lock = new RepositoryLock(repository);
  const { files, meta } = takeSnapshot(repository, lock, { ...OPEN_POLICY, ...policy });
  repository.objects.flush();
  return new SnapshotView(repository.objects, { files, meta });
}

/** A scan that neither reads the stat cache nor disturbs it. */
export function coldScan(repo: Sandbox, policy: Partial<SnapshotPolicy> = {}): SnapshotView {
  const repository = Object.assign(open(repo), { cacheDir: `${repo.base}/cold-cache` });
  const view = scan(repo, policy, repository);
  repo.write({ [statCacheFile(repository)]: null });
  return view;
}

/** Lets the clock tick past the last edit. Until it has, stat data is not trusted and every scan is as good as cold. */
export function settle(): void {
  Bun.sleepSync(30);
}

export function capturedPaths(repo: Sandbox, view: SnapshotView): string[] {
  return repo.git("ls-tree", "-rz", "--name-only", view.snapshot.files).split("\0").slice(0, -1);
}

export function reasons(view: SnapshotView): Record<string, string> {
  return Object.fromEntries(view.uncaptured);
}

/** The same cases at every run. `FUZZ_SEED` and `FUZZ_SCALE` give others, and more of them. */
export function seeded(runs: number) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: runs * Number(process.env.FUZZ_SCALE ?? 1) };
}

/** Copies of `original`, each with a few bytes overwritten, or cut short. */
export function damagedCopies(original: Buffer, count: number): Buffer[] {
  const position = fc.noBias(fc.nat(original.length - 1));
  const byte = fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xff), fc.nat(255));
  const overwritten = fc.array(fc.tuple(position, byte, fc.nat(3)), { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = Buffer.from(original);
    for (const [at, value, more] of edits) copy.fill(value, at, Math.min(copy.length, at + 1 + more));
    return copy;
  });
  const cut = position.map((length) => original.subarray(0, length));
  return fc.sample(fc.oneof({ arbitrary: overwritten, weight: 5 }, { arbitrary: cut, weight: 1 }), seeded(count));
}
