/**
 * Checks `why` against the oracle. Some of the states that a script's files went through become commits, which real
 * git then rebases onto a colleague's work and squashes. A line's mark tells which turns wrote it.
 */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { whyCommit } from "../../core/query/why";
import { type Files, markOfLine, marksOf, pathsOf, writeFile } from "./files";
import { play } from "./play";
import type { Templates } from "./site";
import { FIRST_PATHS, scriptOf } from "./steps";
import { Tally, type World } from "./world";

export interface WhyScore {
  /** Turns that `why` named as writers of a commit's lines, and those of them that were. */
  named: number;
  rightlyNamed: number;
  /** Turns' lines that commits add, and those of them whose turn `why` named. */
  lines: number;
  foundLines: number;
  rebases: number;
  commits: number;
}

async function score(world: World, root: string, revision: string, total: WhyScore): Promise<void> {
  const commit = world.site.git(root, ["rev-parse", revision])?.trim() ?? "";
  const patch = world.site.git(root, ["show", "--format=", "-M", commit]) ?? "";
  const added = patch.split("\n").filter((line) => /^\+(?!\+\+)/.test(line));
  const writers = added.flatMap((line) => world.writers.get(markOfLine(line.slice(1))) ?? []);
  const { turns } = whyCommit((await world.open(world.home)).repository, commit).json;
  const named = turns.filter(({ lines }) => lines > 0).map(({ turnId }) => turnId);
  total.commits++;
  total.named += named.length;
  total.rightlyNamed += named.filter((id) => writers.some((ids) => ids.has(id))).length;
  total.lines += writers.length;
  total.foundLines += writers.filter((ids) => named.some((id) => ids.has(id))).length;
}

async function shipAndAsk(world: World, states: Files[], seed: number, total: WhyScore): Promise<void> {
  const root = world.site.newFolder("shipped");
  const git = (...args: string[]) => world.site.git(root, args);
  const first = world.site.git(world.home.root, ["rev-list", "--max-parents=0", "HEAD"])?.trim() ?? "";
  world.site.git(world.home.root, ["worktree", "add", "-q", "-b", "upstream", root, first]);
  for (const [at, path] of FIRST_PATHS.entries()) {
    const file = `${root}/${path}`;
    if ((seed >> at) % 2 === 0) writeFileSync(file, `A colleague's first line\n${readFileSync(file)}`);
    else appendFileSync(file, "A colleague's last line\n");
  }
  git("commit", "-qam", "Upstream");
  git("switch", "-qc", "shipped", first);
  const isCommitted = (_: Files, at: number) =>
    at === states.length - 1 || Number(Bun.hash(`${seed} ${at}`) % 3n) === 0;
  for (const files of states.filter(isCommitted)) {
    git("rm", "-rqf", "--ignore-unmatch", "--", ".", ":!.gitignore");
    for (const path of pathsOf(files)) writeFile(root, path, marksOf(files, path));
    git("add", "-A");
    git("commit", "-qm", "Work");
  }
  if (git("rebase", "-q", "-X", "theirs", "upstream") === undefined) git("rebase", "--abort");
  else total.rebases++;
  for (const commit of git("rev-list", "upstream..shipped")?.match(/\w+/g) ?? [])
    await score(world, root, commit, total);
  git("switch", "-q", "upstream");
  git("merge", "-q", "--squash", "-X", "theirs", "shipped");
  git("add", "-A");
  if (git("commit", "-qm", "Squash") !== undefined) await score(world, root, "HEAD", total);
}

export async function scoreWhy(templates: Templates, first: number, count: number): Promise<WhyScore> {
  const total = { named: 0, rightlyNamed: 0, lines: 0, foundLines: 0, rebases: 0, commits: 0 };
  for (let seed = first; seed < first + count; seed++) {
    const script = scriptOf(seed);
    const states = new Set<Files>();
    const failure = await play(templates, script, new Tally(), undefined, async (world, played) => {
      // A turn that is still running has no record yet.
      if (!world.sessions.some(({ running }) => running)) states.add(world.home.files);
      if (played === script.length) await shipAndAsk(world, [...states], seed, total);
    });
    if (failure?.kind === "crash") throw new Error(`seed ${seed}: ${failure.message}`);
  }
  return total;
}
