/** Operations on much history or many files: how their cost grows, and how long a hook waits meanwhile. */
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandboxOnDisk } from "../support/sandbox";
import { generateHistory } from "./history";
import { HOOK } from "./hooks";
import { type Row, timeProcess } from "./timing";

const GROWTH = 10;
const AT_MOST_GROWTH = 15;
const AT_MOST_HOOK_MS = 2000;

interface Operation {
  size: number;
  prepare(repo: Sandbox, size: number): unknown;
  commands: string[][];
}

const OPERATIONS: Record<string, Operation> = {
  turns: { size: 50_000, prepare: (repo, turns) => generateHistory(repo, { turns }), commands: [["tree"], ["fork"]] },
  sessions: {
    size: 5000,
    prepare: (repo, sessions) => generateHistory(repo, { sessions, turns: 1 }),
    commands: [["purge", "--text", "Line 40 of module 7", "--yes"]],
  },
  files: {
    size: 50_000,
    prepare(repo, count) {
      const files = (text: string) =>
        Object.fromEntries(Array.from({ length: count }, (_, at) => [`many/${at % 500}/${at}`, `${text} ${at}\n`]));
      repo.write(files("old"));
      repo.turn("Rewrite them all", files("new"));
    },
    commands: [["undo"]],
  },
};

/** Meanwhile an agent in another worktree ends a turn again and again. */
async function timeBesideHooks(repo: Sandbox, agent: HookSession, args: string[]) {
  const start = performance.now();
  const child = Bun.spawn([BINARY, ...args], { cwd: repo.root, env: repo.env, stdout: "ignore", stderr: "pipe" });
  let slowestHook = 0;
  while (!(await Promise.race([child.exited.then(() => true), Bun.sleep(100)])))
    slowestHook = Math.max(slowestHook, timeProcess(repo, HOOK, agent.payload("Stop")));
  if (child.exitCode !== 0) throw new Error(await child.stderr.text());
  return { ms: Math.round(performance.now() - start), slowestHook };
}

async function measure({ prepare, commands }: Operation, size: number) {
  using repo = sandboxOnDisk({ "a.txt": "a\n" });
  repo.git("worktree", "add", "--quiet", "--detach", "../other");
  const agent = new HookSession(repo, `${repo.base}/other`);
  agent.prompt("Elsewhere");
  agent.stop();
  await prepare(repo, size);
  // It waits for the packing that the preparation has set off.
  while (repo.run("gc").exitCode !== 0) await Bun.sleep(1000);
  const results = [];
  for (const args of commands) results.push(await timeBesideHooks(repo, agent, args));
  return results;
}

export default async (): Promise<Row[]> => {
  const rows: Row[] = [];
  for (const [unit, operation] of Object.entries(OPERATIONS)) {
    const small = await measure(operation, operation.size / GROWTH);
    for (const [at, { ms, slowestHook }] of (await measure(operation, operation.size)).entries()) {
      const name = `${operation.commands[at][0]} of ${operation.size} ${unit}`;
      const baseline = small[at].ms;
      rows.push(
        { measure: `${name} ÷ of a tenth`, ms, "baseline ms": baseline, value: ms / baseline, atMost: AT_MOST_GROWTH },
        { measure: `${name}: the slowest hook meanwhile, ms`, value: slowestHook, atMost: AT_MOST_HOOK_MS },
      );
    }
  }
  return rows;
};
