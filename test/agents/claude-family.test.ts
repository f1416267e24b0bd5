import { expect, test } from "bun:test";
import { call, say } from "../support/agents/model-server";
import { answer, talk, workedFork } from "../support/scenarios/family";
import { gate, spoken, until } from "../support/scenarios/recording";
import { startUi } from "../support/scenarios/web";
import { Claude, shell } from "./claude";

/** The digests in the newest request that carried a conversation. */
function digestsSent({ model }: Claude): string[] {
  const texts = model.requests
    .findLast(({ tools }) => tools?.length)
    ?.messages.flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text)));
  return texts?.join("\n").match(/<mendcode-digest .*?(?:<\/mendcode-digest>|$)/gs) ?? [];
}

const delegate = (prompt: string, more: object = {}) =>
  call("Agent", {
    description: "Side job",
    prompt,
    subagent_type: "general-purpose",
    run_in_background: false,
    ...more,
  });

test.each([
  { size: "short", answers: 0, least: 200 },
  { size: "long", answers: 20, least: 9900 },
])("a $size digest reaches Claude Code's model whole and once", async ({ answers, least }) => {
  await using claude = new Claude();
  const { repo } = claude;
  await claude.ask("Write a file", claude.write("a.txt", "a\n"));
  const { session, directory } = repo.json("fork", "--worktree");
  const long = Array(answers).fill(answer('漢字 "é" 😀\n'.repeat(250)));
  talk(repo, directory, "Try a cache", { "cache.txt": "c\n" }, [...long, answer("It is cached.")]);
  repo.json("merge", session);
  await claude.ask("What came of it?");
  const sent = digestsSent(claude);

  expect(sent).toHaveLength(1);
  expect(sent[0]).toMatch(/Asked: Try a cache\n> Edited: cache.txt\n.*It is cached.\n<\/mendcode-digest>$/s);
  expect(sent[0]?.length).toBeWithin(least, 10_001);
  expect(spoken(repo)).toEqual(["user_message: What came of it?", "agent_message: Done."]);
  await claude.ask("And now?");
  expect(digestsSent(claude)).toEqual(sent);
});

test("Claude Code started in a fresh fork is told of the turns that the fork inherits", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  repo.turn("Inherited", { "a.txt": "a\n" });
  repo.json("merge", workedFork(repo, "one").session);
  repo.turn("After the cut", { "b.txt": "b\n" });
  claude.startOver(repo.json("fork", "2", "--worktree").directory);
  await claude.ask("Carry on");
  await claude.ask("Carry on further");

  expect(digestsSent(claude)).toEqual([expect.stringMatching(/Asked: Inherited\n> Edited: a.txt\n.*one.txt/s)]);
  expect(digestsSent(claude)[0]).not.toContain("After the cut");
});

test("the tree shows each sub-agent's agent, model, state and first line of result", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const slow = gate(repo);
  model.script("Look around", say("Found three.\nThe rest."));
  model.script("Take your time", shell(slow.command), say("Slow but sure.\nThe rest."));
  await claude.ask("Delegate and wait", delegate("Look around", { subagent_type: "Explore" }));
  const child = claude.start("Delegate and go on", delegate("Take your time", { run_in_background: true }));
  await slow.reached();
  await until(() => repo.json("timeline").turns.length === 2);
  expect(repo.json("tree").nodes[2]).toMatchObject({ kind: "subagent", state: "running" });
  slow.open();
  await child.exited;

  const helper = { kind: "subagent", state: "completed", model: expect.stringContaining("claude") };
  expect(repo.json("tree").nodes.slice(1)).toMatchObject([
    { ...helper, agent: "Explore", atTurn: 1 },
    { ...helper, agent: "general-purpose", atTurn: 2 },
  ]);
  expect(repo.run("tree").stdout.match(/◇.*\)/g)).toEqual([
    "◇ Explore  Found three.  (completed)",
    "◇ general-purpose  Slow but sure.  (completed)",
  ]);
  expect(repo.run("tree", "--filter", "turns").stdout).not.toContain("◇");
});

test("the page reads a sub-agent's conversation while it runs, and after its turn", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const slow = gate(repo);
  model.script("Take your time", shell(slow.command), say("Slow but sure."));
  await using ui = await startUi(repo);
  const child = claude.start("Delegate", delegate("Take your time"));
  await slow.reached();
  const turn = { session: repo.json("status").session, turn: "1" };
  const delegated = async () => {
    const item = (await ui.get("turn", turn)).items.find(({ kind }) => kind === "call")?.item;
    return (await ui.get("call", { ...turn, item })).subAgent?.items.map(({ kind, status }) => status ?? kind).join();
  };

  // Claude Code writes its logs a moment late.
  for (let tries = 0; tries < 100 && (await delegated()) !== "prompt,running"; tries++) await Bun.sleep(100);
  expect(await delegated()).toBe("prompt,running");
  slow.open();
  await child.exited;
  expect(await delegated()).toBe("prompt,completed,reply");
});

test("a background sub-agent whose Claude Code was killed shows as interrupted", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const slow = gate(repo);
  model.script("Take your time", shell(slow.command));
  const child = claude.start("Delegate and go on", delegate("Take your time", { run_in_background: true }));
  await slow.reached();
  await until(() => repo.json("timeline").turns.length === 1);
  child.kill("SIGKILL");
  await child.exited;

  expect(repo.json("tree").nodes[1]).toMatchObject({ kind: "subagent", state: "interrupted" });
});

/** Asks a question whose model tries every way to write, and checks that only its reading works. */
async function expectOnlyReading(claude: Claude, directory: string): Promise<void> {
  const { repo, model } = claude;
  const look = () => [repo.state(directory), repo.git("worktree", "list")];
  const before = look();
  claude.startOver(directory);
  model.script("Write it for me", claude.write("helper.txt", "x\n"), shell("touch helper-shell.txt"));
  await claude.ask(
    "A side question",
    call("Read", { file_path: `${directory}/greet.txt` }),
    claude.write("new.txt", "x\n"),
    shell("touch shell.txt"),
    delegate("Write it for me"),
    delegate("Write it for me", { isolation: "worktree" }),
  );

  const denied = { status: "failed", text: expect.stringContaining("read-only fork") };
  const { items } = repo.json("-C", directory, "show");
  expect(items.slice(1, -1)).toMatchObject([
    { status: "completed", text: expect.stringContaining("hello") },
    denied,
    denied,
    { status: "completed" },
    denied,
  ]);
  const helper = model.requests.findLast(({ messages }) => JSON.stringify(messages[0]).includes("Write it for me"));
  expect(JSON.stringify(helper?.messages).match(/read-only fork/g)).toHaveLength(2);
  expect(look()).toEqual(before);
}

test("a read-only fork in place cannot write, while its parent goes on writing", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const slow = gate(repo);
  await claude.ask("Write a file", claude.write("a.txt", "a\n"));
  const parent = claude.start("Work slowly", shell(slow.command), claude.write("late.txt", "late\n"));
  await slow.reached();
  const fork = repo.json("fork", "--read-only");

  await expectOnlyReading(claude, repo.root);
  expect(repo.json("status").session).toBe(fork.session);
  slow.open();
  expect(await parent.exited).toBe(0);
  expect(repo.json("undo", "-s", fork.parent).files.removed).toEqual(["late.txt"]);
});

test("no agent can write in a read-only fork's worktree, neither the first nor a later one", async () => {
  await using claude = new Claude();
  claude.repo.turn("Start", { "a.txt": "a\n" });
  const { directory } = claude.repo.json("fork", "--read-only", "--worktree");

  await expectOnlyReading(claude, directory);
  await expectOnlyReading(claude, directory);
});
