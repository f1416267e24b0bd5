import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { MAX_INPUT_BYTES } from "../../git/platform/sockets";
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { lacksResident, residentIn, withResident } from "../support/scenarios/resident";
import { isRunning } from "../support/system/processes";
import { succeeds } from "../support/system/tools";

const FILES = { "src/a.txt": "a\n", "b.txt": "b\n" };
const HOOK = [BINARY, "hook", "claude", "--before-calls"];
const CONFIG = "../home/.config/mendcode/config.yaml";

const previews = (repo: Sandbox) => repo.json("timeline").turns.map(({ preview }) => preview);

/** Whether the process has written to a file during `work`. The event loop's own wake-ups are a few bytes. */
function writesDuring(pid: number, work: () => unknown): boolean {
  const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))?.[1]);
  const before = written();
  work();
  return written() > before + 200;
}

function promptThrough(repo: Sandbox, agent: HookSession, argv: string[], options = {}) {
  agent.promptId = crypto.randomUUID();
  return repo.exec(argv, { ...options, stdin: agent.payload("UserPromptSubmit", { prompt: "Second" }) });
}

describe.skipIf(lacksResident())("the resident", () => {
  test("gives the very commits that hooks give alone", async () => {
    using repo = sandbox(FILES);
    const clock = { MENDCODE_TEST_TIME: "1800000000000", MENDCODE_TEST_SEED: "seed" };
    const play = async (resident: boolean) => {
      repo.sh("rm -rf .git/mendcode* .git/refs/mendcode ../counters; git reset -q --hard; git clean -qfd");
      repo.write({ [CONFIG]: `resident: ${resident}\n` });
      Object.assign(repo.env, clock, { MENDCODE_TEST_COUNTERS: `${repo.base}/counters` });
      const send = (hook_event_name: string, fields = {}) =>
        repo.ok(HOOK, { stdin: JSON.stringify({ hook_event_name, session_id: "s", cwd: repo.root, ...fields }) });
      const turn = (script: string) => {
        const call = { tool_name: "Bash", tool_input: { command: script }, tool_use_id: script };
        const told = [send("UserPromptSubmit", { prompt: script }), send("PreToolUse", call)];
        repo.sh(script);
        return [...told, send("PostToolUse", call), send("Stop", { last_assistant_message: "Fertig, größer" })];
      };
      const told = turn("echo 1 >> b.txt");
      if (resident) await until(() => residentIn(repo) !== undefined);
      const rest = () => {
        told.push(...turn("mv src lib"));
        repo.sh("echo by hand >> b.txt");
        told.push(...turn("echo 3 > c.txt"));
        repo.json("undo");
        told.push(...turn("true"));
      };
      if (resident) expect(writesDuring(residentIn(repo), rest)).toBe(true);
      else rest();
      expect(residentIn(repo) !== undefined).toBe(resident);
      return { told, history: repo.git("for-each-ref", "refs/mendcode/sessions") };
    };
    const alone = await play(false);
    expect(alone.told.join()).toContain("c.txt");
    expect(await play(true)).toEqual(alone);
  });

  test("goes by each hook's own folder, variables and agent", async () => {
    using repo = sandbox(FILES);
    const { agent, pid } = await withResident(repo);
    repo.write({ "../other/mendcode/config.yaml": "snapshot: false\n" });
    const options = { cwd: `${repo.root}/src`, env: { XDG_CONFIG_HOME: `${repo.base}/other` } };
    // `timeout` stands for an agent that ends without a word.
    expect(writesDuring(pid, () => promptThrough(repo, agent, ["timeout", "60", ...HOOK], options))).toBe(true);
    repo.json("run", "-m", "Third", "--", "true");
    expect(writesDuring(pid, () => agent.prompt("Fourth"))).toBe(true);
    agent.write({ "b.txt": "new\n" });
    agent.stop();
    const { turns } = repo.json("timeline");
    expect(turns.map(({ preview, outcome, files }) => [preview, outcome, files])).toEqual([
      ["Start", "completed", 0],
      ["Second", "interrupted", 0],
      ["Third", "completed", 0],
      ["Fourth", "completed", 1],
    ]);
    expect(repo.run("diff", "2").stderr).toContain("Turn 2 has no snapshot");
  });

  const CONFINED: [string, string[]][] = [
    ["another umask", ["sh", "-c", 'umask 077; exec "$@"', "-"]],
    ["a limit on the size of files", ["sh", "-c", 'ulimit -f 100000; exec "$@"', "-"]],
    ["a lower priority", ["nice", "-n", "5"]],
    ["no right to new privileges", ["setpriv", "--no-new-privs"]],
    ["mounts of its own", ["unshare", "-Urm"]],
    ["a debugger", ["strace", "-D", "-o", "/dev/null"]],
  ];
  // A container may forbid some of these whatever is installed.
  test.each(CONFINED.filter(([, argv]) => succeeds([...argv, "true"])))(
    "leaves a hook with %s to record by itself",
    async (_, argv) => {
      using repo = sandbox(FILES);
      const { agent, pid } = await withResident(repo);
      expect(writesDuring(pid, () => promptThrough(repo, agent, [...argv, ...HOOK]))).toBe(false);
      expect(repo.json("status").running.preview).toBe("Second");
    },
  );

  test("leaves a command, and a very long payload, to the hook", async () => {
    using repo = sandbox(FILES);
    const { agent, pid } = await withResident(repo);
    const long = `Long ${"ü".repeat(MAX_INPUT_BYTES)}`;
    expect(writesDuring(pid, () => agent.prompt(long))).toBe(false);
    agent.write({ "b.txt": "new\n" });
    agent.stop();
    expect(repo.json("show").prompt).toBe(long);
    expect(writesDuring(pid, () => agent.prompt("/undo"))).toBe(false);
    expect(repo.read("b.txt")).toBe("b\n");
  });

  test("takes a payload of many packets whole", async () => {
    using repo = sandbox(FILES);
    const { agent, pid } = await withResident(repo);
    const long = `Long ${"ü€\n".repeat(100_000)}.`;
    expect(writesDuring(pid, () => agent.prompt(long))).toBe(true);
    agent.stop();
    expect(repo.json("show").prompt).toBe(long);
  });

  test("leaves a nested repository to its own settings, and outlives a hook in a folder that it cannot name", async () => {
    using repo = sandbox(FILES);
    const { agent, pid } = await withResident(repo);
    repo.sh("git init -q inner; echo 'resident: false' > inner/.mendcode.yaml");
    const inner = new HookSession(repo, `${repo.root}/inner`);
    const inInner = () => promptThrough(repo, inner, HOOK, { cwd: `${repo.root}/inner` });
    inInner();
    expect(writesDuring(pid, inInner)).toBe(false);
    const inLatin1 = `d=$(printf 'caf\\351'); mkdir "$d"; cd "$d"; exec "$@"`;
    promptThrough(repo, agent, ["sh", "-c", inLatin1, "-", ...HOOK]);
    expect([repo.json("status").running.preview, residentIn(repo)]).toEqual(["Second", pid]);
  });

  test("a stopped one is passed over, and does nothing late when it goes on", async () => {
    using repo = sandbox(FILES);
    const { agent, pid } = await withResident(repo);
    process.kill(pid, "SIGSTOP");
    try {
      await until(() => repo.json("status").resident.stopped);
      for (const prompt of ["Second", "Third", "Fourth"]) {
        agent.prompt(prompt);
        agent.write({ "b.txt": prompt });
        agent.stop();
      }
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await until(() => writesDuring(pid, () => agent.prompt("Fifth")));
    agent.stop();
    expect([...new Set(previews(repo))]).toEqual(["Start", "Second", "Third", "Fourth", "Fifth"]);
    expect(previews(repo).indexOf("Fifth")).toBe(4);
  });

  test("keeps no file or folder of the project open between hooks", async () => {
    using repo = sandbox(Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`f${at}`, `${at}`])));
    repo.git("gc", "--quiet");
    const { agent, pid } = await withResident(repo);
    agent.prompt("Edit");
    agent.write({ f1: "new" });
    agent.stop();
    const links = () => ["cwd", ...readdirSync(`/proc/${pid}/fd`).map((fd) => `fd/${fd}`)];
    const held = () => {
      try {
        return links().filter((link) => readlinkSync(`/proc/${pid}/${link}`).startsWith(repo.base));
      } catch {
        return ["a file that has just been closed"];
      }
    };
    await until(() => held().length === 0);
    expect(residentIn(repo)).toBe(pid);
  });

  test.each([
    ["`init --remove`", (repo) => repo.json("init", "--remove")],
    ["`resident: false`", (repo) => repo.write({ [CONFIG]: "resident: false\n" }) ?? repo.turn("Next", "true")],
    ["deleting its folder", (repo) => repo.sh("cd ..; rm -rf project")],
    ["renaming its folder", (repo) => repo.sh("cd ..; mv project renamed")],
    ["`init --global --remove`", (repo) => repo.json("init", "--global", "--remove")],
    ["replacing the binary", (repo) => repo.sh("rm ../mendcode")],
  ])("%s ends it", async (name, end) => {
    using repo = sandbox(FILES);
    const program = name.includes("binary") ? `${repo.base}/mendcode` : BINARY;
    if (program !== BINARY) cpSync(BINARY, program);
    promptThrough(repo, new HookSession(repo), [program, ...HOOK.slice(1)]);
    await until(() => residentIn(repo) !== undefined);
    const pid = residentIn(repo);
    repo.json("turn", "end");
    end(repo);
    await until(() => !isRunning(pid));
    expect(isRunning(pid)).toBe(false);
  });
});
