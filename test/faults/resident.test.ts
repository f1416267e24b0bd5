/** The resident, or its hook, is killed or stopped at each system call by which the work gets further. */
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { lacksResident, residentIn, withResident } from "../support/scenarios/resident";
import { lacksStrace } from "../support/system/strace";

const HOOK = [BINARY, "hook", "claude", "--before-calls"];
const CALL = { tool_name: "Bash", tool_input: { command: "edit" }, tool_use_id: "call" };
/** With no id for the prompt, nothing but the resident's report tells a second attempt from a second prompt. */
const TURN = {
  UserPromptSubmit: { prompt: "Edit", prompt_id: undefined },
  PreToolUse: CALL,
  PostToolUse: CALL,
  Stop: { last_assistant_message: "Done." },
};

const procFile = (pid: number, name: string) => readFileSync(`/proc/${pid}/${name}`, "utf8");

async function inject(pid: number, call: string, signal: string, when: number): Promise<AsyncDisposable> {
  const fault = `inject=${call}:signal=${signal}:when=${when}`;
  const tracer = Bun.spawn(["strace", "-qq", "-o", "/dev/null", "-e", `trace=${call}`, "-e", fault, "-p", `${pid}`]);
  await until(() => procFile(pid, "status").includes(`TracerPid:\t${tracer.pid}`));
  return {
    async [Symbol.asyncDispose]() {
      tracer.kill();
      await tracer.exited;
    },
  };
}

/** `send` gets the payload of the hook `event`. The turn has to come out as if nothing had happened. */
async function expectWholeTurn(event: string, send: (repo: Sandbox, pid: number, stdin: string) => Promise<string>) {
  using repo = sandbox({ "a.txt": "a\n", "hand.txt": "hand\n" });
  const { agent, pid } = await withResident(repo);
  agent.prompt("Undone");
  agent.write({ "undone.txt": "" });
  agent.stop();
  repo.json("undo");
  for (const [name, fields] of Object.entries(TURN)) {
    const stdin = agent.payload(name, { prompt_id: undefined, ...fields });
    repo.write(name === "PostToolUse" ? { "a.txt": "agent\n" } : { "hand.txt": `before ${name}\n` });
    const printed = name === event ? await send(repo, pid, stdin) : repo.ok(HOOK, { stdin });
    expect(printed.includes("undone.txt")).toBe(name === "UserPromptSubmit");
  }
  const turns = repo.json("timeline").turns.map(({ preview, outcome }) => `${preview} ${outcome}`);
  expect(turns).toEqual(["Start completed", "Undone completed", "Edit completed"]);
  repo.json("undo");
  expect([repo.read("a.txt"), repo.read("hand.txt")]).toEqual(["a\n", "before Stop\n"]);
  expect([repo.fsck(), repo.json("status").faults]).toEqual(["", []]);
}

describe.skipIf(lacksResident() || lacksStrace)("a hook and its resident", () => {
  const cases = Object.keys(TURN).flatMap((event) => ["sendto", "fsync"].map((call) => [event, call]));
  test.each(cases)(
    "%s is recorded once if the resident is killed at any %s",
    async (event, call) => {
      let kills = 0;
      for (let when = 1; kills === when - 1; when++)
        await expectWholeTurn(event, async (repo, pid, stdin) => {
          const fault = await inject(pid, call, "KILL", when);
          const printed = repo.ok(HOOK, { stdin });
          await fault[Symbol.asyncDispose]();
          if (residentIn(repo) !== pid) kills++;
          return printed;
        });
      expect(kills).toBeGreaterThanOrEqual(2);
    },
    120_000,
  );

  test("one that is stopped with the lock in hand is killed, and the hook records by itself", () =>
    expectWholeTurn("PostToolUse", async (repo, pid, stdin) => {
      await using _fault = await inject(pid, "fsync", "STOP", 1);
      const printed = repo.ok(HOOK, { stdin });
      expect(residentIn(repo)).not.toBe(pid);
      return printed;
    }));

  test("the resident finishes the work of a hook that is killed", () =>
    expectWholeTurn("Stop", async (repo, pid, stdin) => {
      await using _fault = await inject(pid, "fsync", "STOP", 1);
      const hook = Bun.spawn(HOOK, { cwd: repo.root, env: repo.env, stdin: Buffer.from(stdin) });
      await until(() => repo.exists(".git/objects/tmp_obj_mendcode_0"));
      hook.kill("SIGKILL");
      await hook.exited;
      await until(() => process.kill(pid, "SIGCONT") && repo.json("status").running === null);
      return hook.stdout.text();
    }));
});
