import { BINARY, type Files, type Sandbox, sandbox } from "../support/sandbox";
import { generateHistory } from "./history";
import { type Bench, Pairs, type Row, timeProcess, WARM_UP } from "./timing";

const RUNS = WARM_UP + 3;
const EXEC_TURNS = 100;
/** Those that `generateHistory` adds. */
const GENERATED_FILES = 60;

/** The time of one `replay`, which has to have gone through every turn. */
function timeReplay(repo: Sandbox, turns: number, ...args: string[]): number {
  const result = `${repo.base}/result.json`;
  const ms = timeProcess(repo, ["sh", "-c", '"$@" >"$0"', result, BINARY, "replay", "--json", "--quiet", ...args]);
  const report = JSON.parse(repo.read(result));
  const wanted = args.includes("--exec") ? 0 : null;
  const done = report.turns.filter(({ exitCode }: { exitCode: unknown }) => exitCode === wanted).length;
  if (report.liveMatch !== "yes" || done !== turns) throw new Error(`replay went through ${done} of ${turns} turns`);
  return ms;
}

/** A tenth of the time at 10,000 turns against the time at 1,000: 1 is linear, and 10 quadratic. */
async function foldRows(): Promise<Row[]> {
  using short = sandbox();
  using long = sandbox();
  for (const [repo, turns] of [
    [short, 1000],
    [long, 10_000],
  ] as const) {
    await generateHistory(repo, { turns });
    repo.ok([BINARY, "export", "--format", "jsonl", "-o", "../session.jsonl"]);
  }
  const pairs = new Pairs();
  for (let run = 0; run < RUNS; run++) {
    for (const [source, args] of [
      ["file", ["../session.jsonl"]],
      ["journal", []],
    ] as const) {
      const [ours, baseline] = [timeReplay(long, 10_000, ...args) / 10, timeReplay(short, 1000, ...args)];
      pairs.add(`replay of a ${source}, per 1,000 turns: 10,000 / 1,000`, ours, baseline);
    }
  }
  return pairs.rows(1.25);
}

/** Both sides start from an empty folder, go through the same trees, and remove the folder. Git runs no command. */
async function execRows(files: number): Promise<Row[]> {
  const filler: Files = {};
  for (let file = GENERATED_FILES; file < files; file++)
    filler[`lib/folder${file % (files / 20)}/file${file}.ts`] = `// ${file}\n`.repeat(100);
  using repo = sandbox(filler);
  const [id] = await generateHistory(repo, { turns: EXEC_TURNS });
  const commits = repo
    .sh(
      `for turn in $(git rev-list --reverse -${EXEC_TURNS} mendcode/sessions/${id}); do git commit-tree -m Turn $turn:worktree; done`,
    )
    .trim()
    .split("\n");
  repo.git("repack", "-dq");
  const script = `git worktree add -q --detach ../copy $1; shift
    for commit; do git -C ../copy checkout -q $commit; done
    git worktree remove --force ../copy`;
  const pairs = new Pairs();
  for (let run = 0; run < RUNS; run++) {
    const ours = timeReplay(repo, EXEC_TURNS, "--exec", "true");
    const baseline = timeProcess(repo, ["sh", "-ec", script, "sh", ...commits]);
    pairs.add(`--exec true / git checkout, ${EXEC_TURNS} turns, ${files.toLocaleString("en")} files`, ours, baseline);
  }
  return pairs.rows(1);
}

const bench: Bench = async () => {
  const rows = await foldRows();
  for (const files of [100, 1000, 10_000]) rows.push(...(await execRows(files)));
  return rows;
};
export default bench;
