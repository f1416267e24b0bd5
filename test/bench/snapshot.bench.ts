/** Each hook of a turn against git's plumbing at the same durability. */
import { appendFileSync } from "node:fs";
import { HookSession } from "../support/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { PAIRS, Pairs, timeProcess, WARM_UP } from "./timing";

const FILES_PER_FOLDER = 15;
const CHANGED_FILES = 3;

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

function benchSnapshot(files: number, atMost: number) {
  // A repository each, so that neither side finds the other's objects already written.
  using repo = generate(files);
  using baseline = generate(files);
  const agent = new HookSession(repo);
  let edits = 0;
  const timed = (side: Sandbox, argv: string[], stdin = "") => {
    for (let edit = edits; edit < edits + CHANGED_FILES; edit++) {
      appendFileSync(`${side.root}/${pathOf((edit * 7919) % files)}`, `// edit ${edit}\n`);
    }
    return timeProcess(side, argv, stdin);
  };
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    const pair = (event: string, fields: object) => {
      const hook = timed(repo, [BINARY, "hook", "claude", "--before-calls"], agent.payload(event, fields));
      const git = timed(baseline, ["sh", "-ec", GIT_SNAPSHOT, `${baseline.base}/baseline-index`]);
      edits += CHANGED_FILES;
      pairs.add(event, hook, git);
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
  return pairs.rows(atMost).map((row) => ({ ...row, measure: `${files} files: ${row.measure} ÷ git` }));
}

export default () => [...benchSnapshot(700, 0.9), ...benchSnapshot(3000, 0.8), ...benchSnapshot(80_000, 0.5)];
