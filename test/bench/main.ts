/**
 * Each hook of a turn against git's plumbing at the same durability, whole process, in pairs.
 * Usage: npm run bench [-- FILES…]. Exits 1 if any hook is slower than git.
 */
import { appendFileSync } from "node:fs";
import { cpus } from "node:os";
import { HookSession } from "../support/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";

const FILES_PER_FOLDER = 15;
const CHANGED_FILES = 3;
const WARM_UP = 2;
const PAIRS = 15;
/** Below this size process start-up is most of the time, and no target is set. */
const TARGET_FROM = 3000;

const GIT_SNAPSHOT = `export GIT_INDEX_FILE="$0"
git add -A
commit=$(git commit-tree "$(git write-tree)" -p refs/baseline -m snapshot)
git update-ref refs/baseline "$commit"`;

function pathOf(file: number): string {
  const folder = Math.floor(file / FILES_PER_FOLDER);
  return `part${Math.floor(folder / 400)}/area${Math.floor(folder / 20) % 20}/module${folder % 20}/file${file}.ts`;
}

/** A packed repository, as after a clone. */
function generate(files: number): Sandbox {
  const repo = sandbox();
  for (let file = 0; file < files; file++)
    repo.write({ [pathOf(file)]: `export const value${file} = ${file};\n`.repeat(30) });
  repo.sh("git add -A; git commit --quiet -m Start; git gc --quiet; git config core.fsync loose-object,reference");
  repo.sh(
    "git config core.fsyncMethod batch; git update-ref refs/baseline HEAD; cp -p .git/index ../baseline-index; sync",
  );
  return repo;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function measure(files: number) {
  // A repository each, so that neither side finds the other's objects already written.
  using repo = generate(files);
  using baseline = generate(files);
  const agent = new HookSession(repo);
  let edits = 0;
  const timed = ({ root, env }: Sandbox, argv: string[], stdin = "") => {
    for (let edit = edits; edit < edits + CHANGED_FILES; edit++) {
      appendFileSync(`${root}/${pathOf((edit * 7919) % files)}`, `// edit ${edit}\n`);
    }
    const start = performance.now();
    const result = Bun.spawnSync(argv, { cwd: root, env, stdin: Buffer.from(stdin) });
    const elapsed = performance.now() - start;
    if (!result.success) throw new Error(result.stderr.toString());
    return elapsed;
  };
  const samples = new Map<string, { hook: number; git: number }[]>();
  for (let round = -WARM_UP; round < PAIRS; round++) {
    const pair = (event: string, fields: object) => {
      const hook = timed(repo, [BINARY, "hook", "claude", "--before-calls"], agent.payload(event, fields));
      const git = timed(baseline, ["sh", "-ec", GIT_SNAPSHOT, `${baseline.base}/baseline-index`]);
      edits += CHANGED_FILES;
      if (round >= 0) samples.set(event, [...(samples.get(event) ?? []), { hook, git }]);
    };
    const call = { tool_name: "Bash", tool_input: { command: "true" }, tool_use_id: `call-${round}` };
    pair("UserPromptSubmit", { prompt: `Turn ${round}` });
    agent.row("user", `Turn ${round}`);
    pair("PreToolUse", call);
    pair("PostToolUse", call);
    agent.row("assistant", [{ type: "text", text: "Done." }]);
    pair("Stop", { last_assistant_message: "Done." });
  }
  // A hook that recorded nothing would be fast too.
  const { session, turns, faults } = repo.json("status");
  const recorded = repo.git("rev-parse", `mendcode/sessions/${session}:worktree`);
  if (
    turns !== WARM_UP + PAIRS ||
    faults.length > 0 ||
    recorded !== baseline.git("rev-parse", "refs/baseline^{tree}")
  ) {
    throw new Error("the hooks did not record what git did");
  }
  return Array.from(samples, ([event, pairs]) => ({
    files,
    hook: event,
    "hook ms": Math.round(median(pairs.map(({ hook }) => hook))),
    "git ms": Math.round(median(pairs.map(({ git }) => git))),
    ratio: Number(median(pairs.map(({ hook, git }) => hook / git)).toFixed(2)),
  }));
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [700, 3000, 80_000];
console.log(`${cpus().length} × ${cpus()[0]?.model}, Bun ${Bun.version}, ${Bun.spawnSync(["git", "version"]).stdout}`);
const rows = sizes.flatMap(measure);
console.table(rows);
process.exit(rows.some(({ files, ratio }) => files >= TARGET_FROM && ratio > 1) ? 1 : 0);
