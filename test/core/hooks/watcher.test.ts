import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { mayBeAlive, ownerOf } from "../../../core/base/processes";
import { pauseAfter } from "../../../core/hooks/watcher";
import { bindingKey } from "../../../core/store/local";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";

/** A turn whose command waits for permission. The agent that asks is a shell, which runs the lines that it is given. */
function waitingTurn(repo: Sandbox) {
  const agent = new HookSession(repo);
  agent.prompt("Work");
  const pidFile = `.git/mendcode/watcher-${bindingKey({ worktreeKey: "main" }, "claude", agent.nativeId)}`;
  const asker = Bun.spawn(["sh"], { cwd: repo.root, env: repo.env, stdin: "pipe" });
  const run = (line: string) => asker.stdin.write(`${line}\n`);
  const endCall = agent.startCall("Bash", { command: "work" });
  const pid = () => (repo.exists(pidFile) ? Number(repo.read(pidFile)) : 0);
  return {
    agent,
    asker,
    run,
    endCall,
    /** Returns the wait for the new watcher's end. */
    async ask() {
      const earlier = pid();
      run(`echo '${agent.payload("PermissionRequest")}' | ${BINARY} hook claude`);
      await until(() => pid() > 0 && pid() !== earlier);
      const watcher = ownerOf(pid());
      return () => until(() => !mayBeAlive(watcher));
    },
    [Symbol.dispose]: () => asker.kill("SIGKILL"),
  };
}

test("a watcher ends when a newer one starts, when the call ends, and when the agent is gone", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using turn = waitingTurn(repo);
  const firstEnds = await turn.ask();
  const secondEnds = await turn.ask();
  await firstEnds();
  turn.endCall();
  await secondEnds();
  turn.agent.startCall("Bash", { command: "more" });
  const thirdEnds = await turn.ask();
  turn.asker.kill("SIGKILL");
  await thirdEnds();
  expect(repo.json("status").faults).toEqual([]);
});

test("a watcher ends with its repository, and makes none of it again", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using turn = waitingTurn(repo);
  const ends = await turn.ask();
  rmSync(repo.root, { recursive: true });
  await ends();
  expect(existsSync(repo.root)).toBe(false);
});

test("what an approved command writes stays the turn's, however long it then runs in silence", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using turn = waitingTurn(repo);
  const ends = await turn.ask();
  turn.run(
    `sh -c 'echo new > made.txt; sleep 4'; echo '${turn.agent.payload("PostToolUse", { tool_name: "Bash", tool_use_id: "toolu_1" })}' | ${BINARY} hook claude`,
  );
  await ends();
  turn.agent.stop();
  expect([repo.exists("made.txt"), repo.json("undo").complete, repo.exists("made.txt")]).toEqual([true, true, false]);
});

test.each([
  [1, 0, 200],
  [100, 0, 3300],
  [1, 120_000, 400],
  [100, 3600_000, 19_800],
])("after a look of %d ms, %d ms into the wait, the pause is %d ms", (cpu, waited, pause) => {
  expect(pauseAfter(cpu, waited)).toBe(pause);
});
