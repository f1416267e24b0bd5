import { expect, test } from "bun:test";
import { BINARY } from "../support/sandbox";
import { result } from "../support/scenarios/sending";
import { AGENTS, isSpared, PROFILES, rigFor } from "./profiles/profile";
import type { Rig } from "./user-rig";

async function ask(rig: Rig, name: string, prompt: string, ...flags: string[]) {
  const { repo } = rig;
  rig.script(prompt, { shell: `touch ${prompt}.txt` }, `Did ${prompt}.`);
  const argv = [`${repo.base}/${name}`, ...PROFILES[name].onePrompt, ...flags, prompt];
  const child = Bun.spawn(argv, {
    cwd: repo.root,
    env: { ...repo.env, PWD: repo.root },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [exitCode, ...output] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  expect([exitCode, flags.length > 0 || repo.exists(`${prompt}.txt`)], output.join("")).toEqual([0, true]);
}

test.each(AGENTS.filter((agent) => !isSpared(agent)))(
  "%s is recorded by the user's hooks alone, once with the project's too, and not when off",
  async (name) => {
    await using rig = rigFor(name);
    const { repo } = rig;
    const recorded = () =>
      repo.json("sessions").sessions.map(({ title, turns, agent }) => `${agent} ${title} ${turns}`);
    const before = repo.state();
    repo.json("init", "--global", "--agent", name);
    await rig.approveHooks?.();
    expect(repo.json("status").agents).toContainEqual(
      expect.objectContaining({ agent: name, state: "recording", level: "user" }),
    );

    await ask(rig, name, "First");
    expect([recorded(), repo.json("undo").complete, repo.state()]).toEqual([[`${name} First 1`], true, before]);

    repo.json("init", "--agent", name);
    repo.write({ [`${repo.home}/.pi/agent/trust.json`]: JSON.stringify({ [repo.base]: true }) });
    await rig.approveHooks?.();
    await ask(rig, name, "Second");
    expect(recorded()).toEqual([`${name} Second 1`, `${name} First 0`]);
    expect(
      repo
        .json("show")
        .items.filter(({ kind }) => kind !== "reasoning")
        .map(({ kind }) => kind),
    ).toEqual(["user_message", "tool", "agent_message"]);
    expect([repo.json("undo").complete, repo.exists("Second.txt"), repo.json("status").faults]).toEqual([
      true,
      false,
      [],
    ]);

    expect(repo.json("init", "--remove").turnedOff).toEqual(["mendcode.record"]);
    await ask(rig, name, "Third");
    expect(recorded()).toHaveLength(2);
  },
);

test("a worktree that Codex makes itself is named by `status`, and recorded after `init --global`", async () => {
  await using rig = rigFor("codex");
  const { repo } = rig;
  repo.json("init", "--agent", "codex");
  await rig.approveHooks();
  await ask(rig, "codex", "First", "--worktree");
  expect(repo.json("status").unrecordedWorktrees).toEqual([
    { directory: expect.stringContaining(".codex/worktrees"), agents: ["codex"] },
  ]);

  repo.ok([BINARY, "init", "--global", "--agent", "codex"]);
  await rig.approveHooks();
  await ask(rig, "codex", "Second", "--worktree");
  expect([repo.json("status").unrecordedWorktrees, repo.json("sessions").sessions]).toMatchObject([
    [],
    [{ title: "Second" }],
  ]);
});

test("`send` uses the user's hooks, and writes none into the project", async () => {
  await using rig = rigFor("claude");
  const { repo } = rig;
  const before = repo.state();
  repo.json("init", "--global", "--agent", "claude");
  rig.script("Touch it", { shell: "touch new.txt" }, "Touched.");
  expect(await result(repo, "send", "Touch it", "--agent", "claude")).toMatchObject({ text: "Touched." });
  expect([repo.json("undo").complete, repo.state()]).toEqual([true, before]);
});
