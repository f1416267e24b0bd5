/** `timeline`, `search` and `blame` on one session of 10,000 turns, and `sessions` and `search` on 500 sessions. */
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { fileOf, generateHistory, markerOf } from "./history";
import { PAIRS, Pairs, peakMegabytes, type Row, timeProcess, WARM_UP } from "./timing";

const TURNS = 10_000;
const SESSIONS = 500;
const MAX_MEGABYTES = 100;
/** Each run of `git log -S` takes seconds. */
const SLOW_PAIRS = 3;

function expectThat(what: string, actual: unknown, expected: unknown): void {
  if (!Bun.deepEquals(actual, expected))
    throw new Error(`${what}: ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
}

/** Each command's time against the same runs of the baseline, and its peak memory. */
function against(
  repo: Sandbox,
  baseline: [name: string, argv: string[]],
  commands: Record<string, string[]>,
  atMost?: number,
  rounds = PAIRS,
): Row[] {
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + rounds; round++) {
    const theirs = timeProcess(repo, baseline[1]);
    for (const [name, args] of Object.entries(commands))
      pairs.add(`${name} ÷ ${baseline[0]}`, timeProcess(repo, [BINARY, ...args]), theirs);
  }
  return [...pairs.rows(atMost), ...Object.entries(commands).map(([name, args]) => memory(repo, name, args))];
}

function memory(repo: Sandbox, name: string, args: string[]): Row {
  const start = performance.now();
  const value = peakMegabytes(repo, [BINARY, ...args]);
  return { measure: `${name}, MB`, ms: Math.round(performance.now() - start), value, atMost: MAX_MEGABYTES };
}

function foundTurns(repo: Sandbox, text: string): [string, number][] {
  return repo.json("search", text).hits.map(({ session, turn }: { session: string; turn: number }) => [session, turn]);
}

async function longSession(): Promise<Row[]> {
  using repo = sandbox({ "a.txt": "a\n" });
  const [id = ""] = await generateHistory(repo, { turns: TURNS });
  const [ref, marker, whole] = [
    `refs/mendcode/sessions/${id}`,
    markerOf(1, 4321),
    ["timeline", "--limit", String(TURNS)],
  ];
  const pickaxe = ["git", "log", "--format=%s", `-S${marker}`, ref];
  const building = [
    memory(repo, "first search, which builds the index", ["search", marker]),
    memory(repo, "first timeline of all turns", whole),
  ];
  expectThat("search", foundTurns(repo, marker), [[id, 4321]]);
  expectThat("git log -S", repo.ok(pickaxe).includes("Step 4321:"), true);
  expectThat(
    "timeline",
    repo.json(...whole).turns.filter(({ additions }: { additions: number }) => additions === 1).length,
    TURNS,
  );
  expectThat(
    "blame",
    repo.json("blame", fileOf(TURNS)).lines.some(({ turn }: { turn: number }) => turn === TURNS),
    true,
  );
  return [
    ...building,
    ...against(repo, ["git log", ["git", "log", ref]], { timeline: ["timeline"], "timeline of all turns": whole }, 0.5),
    ...against(
      repo,
      ["git log -S", pickaxe],
      { search: ["search", marker], "search for a word in most turns": ["search", "request"] },
      0.1,
      SLOW_PAIRS,
    ),
    ...against(
      repo,
      ["git blame", ["git", "blame", ref, "--", `worktree/${fileOf(TURNS)}`]],
      { blame: ["blame", fileOf(TURNS)] },
      undefined,
      SLOW_PAIRS,
    ),
  ];
}

async function manySessions(): Promise<Row[]> {
  using repo = sandbox({ "a.txt": "a\n" });
  const ids = await generateHistory(repo, { sessions: SESSIONS, turns: 4 });
  const marker = markerOf(123, 2);
  expectThat("sessions", repo.json("sessions").sessions.length, SESSIONS);
  expectThat("search", foundTurns(repo, marker), [[ids[122], 2]]);
  return against(
    repo,
    ["--version", [BINARY, "--version"]],
    { "sessions of 500": ["sessions"], "search in 500 sessions": ["search", marker] },
    5,
  );
}

export default async function benchHistory() {
  return [...(await longSession()), ...(await manySessions())];
}
