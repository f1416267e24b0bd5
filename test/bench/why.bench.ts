/** `why` of a 20-file commit, in a project with 10,000 recorded turns and a commit after every 20 of them. */
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { fileOf, generateHistory } from "./history";
import { PAIRS, Pairs, type Row, timeProcess, WARM_UP } from "./timing";

const TURNS = 10_000;
const FILES = 20;
const LAST_FILES = Array.from({ length: FILES }, (_, back) => fileOf(TURNS - back));

function commitTurns(repo: Sandbox, session: string): void {
  const turns = repo.git("rev-list", "--reverse", `refs/mendcode/sessions/${session}`).split("\n");
  let head = repo.git("rev-parse", "HEAD");
  for (let turn = 0; turn <= TURNS; turn += FILES)
    head = repo.git("commit-tree", "-p", head, "-m", `Up to turn ${turn}`, `${turns[turn]}:worktree`);
  repo.git("reset", "-q", head);
  repo.git("gc", "-q");
}

function measure(repo: Sandbox, name: string, unattributed: number): Row[] {
  const answer = repo.json("why");
  if (answer.turns.length !== FILES || answer.unattributed !== unattributed) throw new Error(JSON.stringify(answer));
  const blame = ["sh", "-c", 'for file; do git blame "$file"; done', "sh", ...LAST_FILES];
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++)
    pairs.add(`why ÷ git blame of its files, ${name}`, timeProcess(repo, [BINARY, "why"]), timeProcess(repo, blame));
  return pairs.rows(1);
}

export default async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const [session = ""] = await generateHistory(repo, { turns: TURNS });
  commitTurns(repo, session);
  const asMade = measure(repo, "as the turns left them", 0);
  // Now no file is just as a turn left it, and each has a line that is looked for in vain.
  for (const file of LAST_FILES) repo.write({ [file]: `// Written by hand\n${repo.read(file)}` });
  repo.git("commit", "-qa", "--amend", "--no-edit");
  return [...asMade, ...measure(repo, "with a hand edit in each", FILES)];
};
