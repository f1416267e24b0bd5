/** One text file of 30 MB: the memory that each command takes, and the time to count its lines against git's. */
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { median, peakMegabytes, type Row, timeProcess } from "./timing";

const MAX_MEGABYTES = 300;
const NUMBERS = "seq 3900000 >data";
const PROSE = `seq 600000 | sed 's/$/,"Zoë & <Łukasz>",a row of some length,…/' >data`;
const edit = (program: string) => `awk '${program} 1' data >t; mv t data`;

const CASES: Record<string, [before: string, turn: string]> = {
  added: ["true", NUMBERS],
  deleted: [NUMBERS, "rm data"],
  "one line edited": [NUMBERS, edit('NR == 2000000 { $0 = "x" }')],
  "every tenth line edited": [NUMBERS, edit('NR % 10 == 0 { $0 = $0 "x" }')],
  "every line edited, not ASCII": [PROSE, edit('{ $0 = $0 "x" }')],
  "renamed and edited": [NUMBERS, `${edit('NR % 1000 == 0 { $0 = "x" }')}; mv data moved`],
  "all in one line": [`${NUMBERS}; tr '\\n' '"' <data >t; mv t data`, "echo >>data"],
};

const EXPORTS = ["json", "jsonl", "markdown", "markdown --full", "html", "html --full"];
const COMMANDS = [
  "timeline",
  ...EXPORTS.map((format) => `export --force -o ../out --format ${format}`),
  "undo --dry-run",
  "undo",
];

function countingRow(name: string, repo: Sandbox, session: string): Row {
  const turn = `mendcode/sessions/${session}`;
  const git = ["git", "diff", "--numstat", `${turn}~:worktree`, `${turn}:worktree`];
  const pairs = [1, 2, 3].map(() => [timeProcess(repo, [BINARY, "timeline"]), timeProcess(repo, git)] as const);
  return {
    measure: `${name}: timeline ÷ git diff --numstat`,
    ms: Math.round(median(pairs.map(([ours]) => ours))),
    "baseline ms": Math.round(median(pairs.map(([, baseline]) => baseline))),
    value: median(pairs.map(([ours, baseline]) => ours / baseline)),
    atMost: 2,
  };
}

export default function benchLargeFile(): Row[] {
  return Object.entries(CASES).flatMap(([name, [before, turn]]) => {
    using repo = sandbox();
    repo.sh(before);
    const { session } = repo.turn(name, turn);
    const counting = countingRow(name, repo, session);
    const memory = COMMANDS.map((command) => ({
      measure: `${name}: ${command.replace(" --force -o ../out --format", "")}, in MB`,
      value: peakMegabytes(repo, ["sh", "-c", `exec "$0" ${command} >/dev/null`, BINARY]),
      atMost: MAX_MEGABYTES,
    }));
    return [counting, ...memory];
  });
}
