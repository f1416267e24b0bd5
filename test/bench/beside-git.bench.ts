/** What a long history costs the user's own git commands, beside the same repository without it. */

import { type Sandbox, sandbox } from "../support/sandbox";
import { generateHistory } from "./history";
import { PAIRS, Pairs, type Row, timeProcess, WARM_UP } from "./timing";

const HISTORY = { sessions: 1000, turns: 20, calls: 3 };
const USER_COMMITS = 2000;
const AT_MOST = { times: 1.5, moreMs: 50 };
const GC_PAIRS = 3;

/** A project with commits of its own, and a remote that has them too. */
function project(): Sandbox {
  const repo = sandbox();
  const start = Math.floor(Date.now() / 1000) - USER_COMMITS * 3600;
  const commits = Array.from({ length: USER_COMMITS }, (_, at) => {
    const change = `M 644 inline lib/${at % 47}/${at % 700}.ts\ndata <<END\nVersion ${at}\nEND`;
    return `commit refs/heads/main\ncommitter Test <test@example.com> ${start + at * 3600} +0000\ndata <<END\nChange ${at}\nEND\n${change}\n`;
  });
  repo.ok(["git", "fast-import", "--quiet"], { stdin: commits.join("\n") });
  repo.sh("git reset -q --hard; git gc -q; git clone -q --bare . ../remote.git; git remote add origin ../remote.git");
  repo.git("fetch", "--quiet");
  return repo;
}

/** Gives the remote a commit that the project lacks. */
function advanceRemote(repo: Sandbox): void {
  repo.sh("cd ../remote.git; git update-ref refs/heads/main $(git commit-tree -p main -m More main^{tree})");
}

const COMMANDS: Record<string, { script: string; prepare?: (repo: Sandbox) => void }> = {
  "git status": { script: "git status" },
  "git fetch, nothing new": { script: "git fetch" },
  "git fetch, one commit": { script: "git fetch", prepare: advanceRemote },
  "first screen of git log --all": { script: "git log --all --decorate | head -50" },
};

function compare(sides: readonly Sandbox[], when: string): Row[] {
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    for (const [name, { script, prepare }] of Object.entries(COMMANDS)) {
      const [ours = 0, baseline = 0] = sides.map((repo) => {
        prepare?.(repo);
        return timeProcess(repo, ["sh", "-c", script]);
      });
      pairs.add(`${name}, ${when}`, ours, baseline);
    }
  }
  return pairs.rows().map((row) => {
    const allowed = Math.max(AT_MOST.times, 1 + AT_MOST.moreMs / Math.max(1, row["baseline ms"] ?? 0));
    return { ...row, atMost: Number(allowed.toFixed(2)) };
  });
}

function compareGc(sides: readonly Sandbox[]): Row[] {
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + GC_PAIRS; round++) {
    const [ours = 0, baseline = 0] = sides.map((repo) => timeProcess(repo, ["git", "gc", "--quiet"]));
    pairs.add("git gc", ours, baseline);
  }
  return pairs.rows();
}

export default async () => {
  using recorded = project();
  using plain = project();
  await generateHistory(recorded, HISTORY);
  recorded.ok(["cp", "-r", "src", plain.root]);
  recorded.json("gc");
  const sides = [recorded, plain];
  return [...compare(sides, "after mendcode gc"), ...compareGc(sides), ...compare(sides, "after git gc")];
};
