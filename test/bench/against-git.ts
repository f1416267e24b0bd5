/** Snapshots against git's plumbing at the same durability, and undo against jj's. */
import { HookSession } from "../support/agents/hooks";
import { BINARY } from "../support/sandbox";
import { PATH_WITH_TOOLS } from "../support/system/tools";
import { HOOK, hooksOfTurn } from "./hooks";
import { PAIRS, Pairs, peakMegabytes, type Row, timeProcess, WARM_UP } from "./timing";
import type { Tree } from "./trees";

const GIT_SNAPSHOT = `export GIT_INDEX_FILE="$0"
git add -A
commit=$(git commit-tree "$(git write-tree)" -p refs/baseline -m snapshot)
git update-ref refs/baseline "$commit"`;

export interface Targets {
  hook?: number;
  undo?: number;
  first?: number;
  megabytes?: number;
}

/** A hook that recorded nothing would be fast too. */
function requireSameTree({ repo }: Tree, baseline: Tree): void {
  const { session, faults } = repo.json("status");
  const recorded = repo.git("rev-parse", `mendcode/sessions/${session}:worktree`);
  if (faults.length > 0 || recorded !== baseline.repo.git("rev-parse", "refs/baseline^{tree}"))
    throw new Error("the hooks did not record what git did");
}

function snapshotWithGit({ repo }: Tree, before = ""): number {
  return timeProcess(repo, ["sh", "-ec", before + GIT_SNAPSHOT, `${repo.base}/baseline-index`]);
}

function firstSnapshots(ours: Tree, baseline: Tree, atMost?: number): Row[] {
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + 5; round++) {
    const agent = new HookSession(ours.repo);
    ours.repo.sh("rm -rf .git/mendcode");
    for (const side of [ours, baseline]) side.edit();
    const hook = timeProcess(ours.repo, HOOK, agent.payload("UserPromptSubmit", { prompt: "First" }));
    pairs.add("first snapshot ÷ git", hook, snapshotWithGit(baseline, 'cp -p .git/index "$0"\n'));
    agent.stop();
    requireSameTree(ours, baseline);
  }
  return pairs.rows(atMost);
}

function warmHooks(ours: Tree, baseline: Tree, targets: Targets): Row[] {
  const agent = new HookSession(ours.repo);
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    for (const { event, payload } of hooksOfTurn(agent, round)) {
      ours.edit();
      const hook = timeProcess(ours.repo, HOOK, payload);
      baseline.edit();
      pairs.add(`${event} ÷ git`, hook, snapshotWithGit(baseline));
    }
  }
  requireSameTree(ours, baseline);
  const peaks = Array.from(hooksOfTurn(agent, WARM_UP + PAIRS), ({ payload }) => {
    ours.edit();
    return peakMegabytes(ours.repo, HOOK, payload);
  });
  return [
    ...pairs.rows(targets.hook),
    { measure: "peak MB of a hook", value: Math.max(...peaks), atMost: targets.megabytes },
  ];
}

function undos(ours: Tree, baseline: Tree, atMost?: number): Row[] {
  const program = Bun.which("jj", { PATH: PATH_WITH_TOOLS });
  if (!program) throw new Error("jj is missing: run `sh .ci/tools`");
  const jj = [program, "--config=user.name=Test", "--config=user.email=test@example.com"];
  baseline.repo.sh("git update-ref -d refs/baseline");
  baseline.repo.ok([...jj, "git", "init", "--colocate"]);
  const pairs = new Pairs();
  const timeUndo = (tree: Tree, record: string[], undo: string[]) => {
    const [path = ""] = tree.edit();
    const edited = tree.repo.read(path);
    tree.repo.ok(record);
    const elapsed = timeProcess(tree.repo, undo);
    if (tree.repo.read(path).length >= edited.length) throw new Error(`${undo.join(" ")} took nothing back`);
    return elapsed;
  };
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    ours.repo.json("turn", "begin", "-m", `Turn ${round}`);
    const undo = timeUndo(ours, [BINARY, "turn", "end"], [BINARY, "undo"]);
    pairs.add("undo ÷ jj undo", undo, timeUndo(baseline, [...jj, "util", "snapshot"], [...jj, "undo"]));
  }
  return pairs.rows(atMost);
}

export function againstGit(source: Tree, targets: Targets): Row[] {
  using _source = source;
  using ours = source.copy();
  using baseline = source.copy();
  baseline.repo.git("update-ref", "refs/baseline", "HEAD");
  return [
    ...firstSnapshots(ours, baseline, targets.first),
    ...warmHooks(ours, baseline, targets),
    ...undos(ours, baseline, targets.undo),
  ];
}
