/** What a long history costs: in a hook's time, and on disk. */

import { locked, openWorkspace } from "../../core/record/lock";
import { agentBinding, bindingKey } from "../../core/store/local";
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { fileOf, generateHistory } from "./history";
import { HOOK, hooksOfTurn } from "./hooks";
import { PAIRS, Pairs, type Row, timeProcess, WARM_UP } from "./timing";

const FLAT = 1.15;
const SMALL_TURNS = 1000;

/** An agent that carries on in the newest generated session. */
async function withHistory(repo: Sandbox, size: { sessions?: number; turns: number }) {
  const session = (await generateHistory(repo, size)).at(-1) ?? "";
  const agent = new HookSession(repo);
  const workspace = await openWorkspace({
    cwd: repo.root,
    env: repo.env,
    now: Date.now,
    uuid: () => crypto.randomUUID(),
  });
  const key = bindingKey(workspace.repository, "claude", agent.nativeId);
  locked(workspace, (writer) => agentBinding.write(writer, key, { session, last: size.turns }));
  return { repo, agent, session, turns: size.turns };
}

async function compare(name: string, size: { sessions?: number; turns: number }): Promise<Row[]> {
  using large = sandbox({ "a.txt": "a\n" });
  using small = sandbox({ "a.txt": "a\n" });
  const sides = [await withHistory(large, size), await withHistory(small, { turns: 10 })];
  const pairs = new Pairs();
  for (let round = 0; round < WARM_UP + PAIRS; round++) {
    const [ours = [], baseline = []] = sides.map(({ repo, agent }) =>
      Array.from(hooksOfTurn(agent, round), ({ event, payload }) => {
        for (const file of [0, 1, 2]) repo.write({ [fileOf(round * 3 + file)]: `${event} ${round} ${file}\n` });
        return timeProcess(repo, HOOK, payload);
      }),
    );
    const sum = (times: number[]) => times.reduce((a, b) => a + b);
    pairs.add(`a turn's hooks: ${name}`, sum(ours), sum(baseline));
  }
  for (const { repo, session, turns } of sides) {
    const status = repo.json("status");
    if (status.session !== session || status.turns !== turns + WARM_UP + PAIRS)
      throw new Error("the hooks did not add to the generated session");
  }
  return pairs.rows(FLAT);
}

function kilobytesOnDisk(repo: Sandbox): number {
  return Number(repo.sh("du -s --block-size=1 .git | cut -f1")) / 1000;
}

/** Through the hooks, with a tool call each, and not less the content: a turn's is under 1 KB. */
async function storage(): Promise<Row> {
  using repo = sandbox(
    Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`src/${at % 47}/${at}.ts`, `${at}\n`])),
  );
  repo.git("gc", "--quiet");
  const before = kilobytesOnDisk(repo);
  const agent = new HookSession(repo);
  for (let round = 0; round < SMALL_TURNS; round++) {
    for (const { event, payload } of hooksOfTurn(agent, round)) {
      if (event === "PostToolUse") repo.write({ [`src/${round % 47}/${round % 700}.ts`]: `Turn ${round}\n` });
      repo.ok(HOOK, { stdin: payload });
    }
  }
  // A packing that a hook started may still hold the lock.
  await until(() => repo.exec([BINARY, "gc"]).exitCode === 0 || repo.refusal("gc").code !== "busy");
  if (repo.json("status").turns !== SMALL_TURNS) throw new Error("the hooks did not record the turns");
  return { measure: "KB a turn, after gc", value: (kilobytesOnDisk(repo) - before) / SMALL_TURNS, atMost: 10 };
}

export default async () => [
  ...(await compare("10,000 turns ÷ 10", { turns: 10_000 })),
  ...(await compare("500 sessions ÷ 1", { sessions: 500, turns: 10 })),
  await storage(),
];
