/** Snapshots against git's plumbing at the same durability, and undo against jj's. */
import { HookSession } from "../support/agents/hooks";
import { BINARY } from "../support/sandbox";
import { residentIn } from "../support/scenarios/resident";
import { watcherOf } from "../support/scenarios/watcher";
import { PATH_WITH_TOOLS } from "../support/system/tools";
import { awaitRest, costOfStaying } from "./background";
import { HOOK, hooksOfTurn } from "./hooks";
import { PAIRS, Pairs, peakMegabytes, type Row, timeProcess, WARM_UP } from "./timing";
import type { Tree } from "./trees";

const GIT_SNAPSHOT = `export GIT_INDEX_FILE="\${GIT_INDEX_FILE:-$0}"
git add -A
commit=$(git commit-tree "$(git write-tree)" -p refs/baseline -m snapshot)
git update-ref refs/baseline "$commit"`;

export interface Targets {
  hook?: number;
  unchanged?: number;
  unwatched?: number;
  undo?: number;
  first?: number;
  megabytes?: number;
}

/** How the hooks and git are paired. */
interface Setting {
  name: string;
  /** Only git's side is edited, so that the ratio has the same base as the others. */
  isIdle?: true;
  /** Shell commands that come before git's. */
  before?: string;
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

function warmHooks(ours: Tree, baseline: Tree, { name, isIdle, before }: Setting, atMost?: number): Row[] {
  const agent = new HookSession(ours.repo);
  const pairs = new Pairs();
  let owed = 0;
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    for (const { event, payload } of hooksOfTurn(agent, round)) {
      if (isIdle) owed++;
      else ours.edit();
      const hook = timeProcess(ours.repo, HOOK, payload);
      // After a prompt or a call the watcher reads the whole tree, while the model would think. That must not slow git down.
      awaitRest(watcherOf(ours.repo));
      baseline.edit();
      pairs.add(`${event} ÷ ${name}`, hook, snapshotWithGit(baseline, before));
    }
  }
  if (isIdle) {
    agent.prompt("Catch up");
    for (; owed > 0; owed--) ours.edit();
    agent.stop();
  }
  requireSameTree(ours, baseline);
  return pairs.rows(atMost);
}

/** A real model never answers this fast. The hook then has to check the files that the watcher has not got to. */
function withNoTimeToThink(ours: Tree, baseline: Tree): Row[] {
  const agent = new HookSession(ours.repo);
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + 5; round++) {
    for (const side of [ours, baseline]) side.edit();
    const times = Array.from(hooksOfTurn(agent, round), ({ payload }) => timeProcess(ours.repo, HOOK, payload));
    awaitRest(watcherOf(ours.repo));
    pairs.add("the slowest hook ÷ git, with no pause between hooks", Math.max(...times), snapshotWithGit(baseline));
  }
  return pairs.rows();
}

function hookMemory(ours: Tree, baseline: Tree, atMost?: number): Row {
  const peaks = Array.from(hooksOfTurn(new HookSession(ours.repo), 0), ({ payload }) => {
    for (const side of [ours, baseline]) side.edit();
    return peakMegabytes(ours.repo, HOOK, payload);
  });
  return { measure: "peak MB of a hook alone", value: Math.max(...peaks), atMost };
}

function withConfig(ours: Tree, yaml: string, measure: () => Row[]): Row[] {
  const config = "../home/.config/mendcode/config.yaml";
  ours.repo.write({ [config]: yaml });
  const rows = measure();
  ours.repo.write({ [config]: null });
  return rows;
}

/** The fastest set-up that git offers. The shell's own variables select it, so the other rows do not see it. */
function againstFsmonitor(ours: Tree, baseline: Tree): Row[] {
  const before = `export PATH='${PATH_WITH_TOOLS}' GIT_INDEX_FILE="$0-watched" GIT_CONFIG_COUNT=2
export GIT_CONFIG_KEY_0=feature.manyFiles GIT_CONFIG_VALUE_0=true GIT_CONFIG_KEY_1=core.fsmonitor GIT_CONFIG_VALUE_1=true
`;
  const daemon = (verb: string) => baseline.repo.sh(`PATH='${PATH_WITH_TOOLS}' git fsmonitor--daemon ${verb}`);
  baseline.repo.sh("cp -p ../baseline-index ../baseline-index-watched");
  daemon("start");
  try {
    return warmHooks(ours, baseline, { name: "git with fsmonitor", before });
  } finally {
    daemon("stop");
  }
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
    ...withConfig(ours, "{ resident: false, snapshot: { watch: off } }", () => [
      ...warmHooks(ours, baseline, { name: "git, with no watcher and no resident" }),
      hookMemory(ours, baseline, targets.megabytes),
    ]),
    ...warmHooks(ours, baseline, { name: "git" }, targets.hook),
    ...warmHooks(ours, baseline, { name: "git, with nothing changed", isIdle: true }, targets.unchanged),
    ...againstFsmonitor(ours, baseline),
    ...costOfStaying("watcher", watcherOf(ours.repo)),
    ...costOfStaying("resident", residentIn(ours.repo)),
    ...withNoTimeToThink(ours, baseline),
    ...withConfig(ours, "snapshot: { watch: off }", () =>
      warmHooks(ours, baseline, { name: "git, with the watcher off" }, targets.unwatched),
    ),
    ...undos(ours, baseline, targets.undo),
  ];
}
