import { expect, test } from "bun:test";
import { call, say, think, USAGE } from "../support/agents/model-server";
import { allObjects, fakeToken, gate, spoken, until } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const planted = (claude: Claude): string[] => claude.sent().match(/(?<=Plant )\w+/g) ?? [];
const deleteLogs = (claude: Claude) => claude.repo.write(Object.fromEntries(claude.logs().map((log) => [log, null])));

test("a resume has exactly the live turns after undo, redo and the loss of Claude Code's logs", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await claude.ask("Plant apples", [...claude.write("a.txt", "a\n"), ...shell("echo ripe-$((6*7))")], say("Sown."));
  await claude.ask("Plant beans", shell("echo b > beans.txt"));
  const { session } = repo.json("status");
  const [original = ""] = claude.logs();
  const logged = repo.read(original);
  expect(repo.json("resume")).toMatchObject({ nativeId: claude.nativeId, rebuilt: false });

  repo.json("undo");
  expect(claude.resume().rebuilt).toBe(true);
  repo.json("redo");
  repo.json("undo");
  claude.resume();
  await claude.ask("Plant corn", claude.write("c.txt", "c\n"));
  expect(planted(claude)).toEqual(["apples", "corn"]);
  expect(claude.sent()).toMatch(/a\.txt.*ripe-42.*Sown\./);
  expect(claude.sent()).not.toMatch(/beans|mendcode-undo/);
  expect(repo.read(original)).toBe(logged);

  repo.json("undo");
  repo.json("redo");
  deleteLogs(claude);
  expect(spoken(repo, "3")).toEqual(["user_message: Plant corn", "tool: Write", "agent_message: Done."]);
  claude.resume();
  await claude.ask("Plant dill");
  expect(planted(claude)).toEqual(["apples", "corn", "dill"]);
  expect(repo.json("status")).toMatchObject({ session, turns: 3, faults: [] });

  repo.json("undo", "1");
  claude.resume();
  await claude.ask("Plant endive");
  expect(planted(claude)).toEqual(["endive"]);
  expect(repo.json("status")).toMatchObject({ session, turns: 1, faults: [] });
});

test("a resumed fork edits its own worktree, however long its path, and a read-only one has no writing tool", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  await claude.ask("Plant apples", claude.write("a.txt", "a\n"));
  await claude.ask("Plant beans", claude.write("b.txt", "b\n"));
  const [before, parent] = [repo.state(), repo.json("status").session];
  const fork = repo.json("fork", "1", "--worktree");
  const directory = `${repo.base}/é ${"long".repeat(50)}`;
  repo.git("worktree", "move", fork.directory, directory);

  claude.resume("-C", directory);
  await claude.ask("Plant corn", shell("echo c >> a.txt"));
  expect(planted(claude)).toEqual(["apples", "corn"]);
  expect(repo.read(`${directory}/a.txt`)).toBe("a\nc\n");
  expect(repo.state()).toEqual(before);
  expect(repo.json("-C", directory, "status")).toMatchObject({ session: fork.session, turns: 2 });
  expect(spoken(repo, "-C", directory)).toContain("tool: Bash");

  claude.resume(repo.json("fork", "-s", parent, "--read-only").session);
  await claude.ask("What grows?");
  const tools = model.requests.at(-1)?.tools?.map(({ name }) => name);
  expect(tools).toContain("Read");
  expect(tools?.filter((name) => /Bash|Edit|Write|Agent/.test(name))).toEqual([]);
});

test("a compaction is kept by a resume, unless its summary may cover an undone turn", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  await claude.ask("Plant apples");
  await claude.ask("Plant beans", say("Beans are in."));
  model.script("summary of the conversation", say("<summary>A garden so far.</summary>"));
  await claude.ask("/compact");
  await claude.ask("Plant corn");
  const compacted = planted(claude);
  expect(claude.sent()).toContain("A garden so far.");
  expect(compacted).not.toContain("apples");

  repo.json("undo");
  claude.resume();
  await claude.ask("Plant corn");
  expect(claude.sent()).toMatch(/A garden so far\..*Beans are in\./);
  expect(planted(claude)).toEqual(compacted);

  repo.json("undo", "2");
  claude.resume();
  await claude.ask("Plant dill");
  expect(planted(claude)).toEqual(["apples", "dill"]);
  expect(claude.sent()).not.toContain("A garden so far.");
});

test("a picture survives a resume, thinking after a redacted prompt does not, and the token in the prompt is stored nowhere", async () => {
  await using claude = new Claude({ "leaf.png": Buffer.from(PICTURE, "base64") });
  const { repo } = claude;
  const token = fakeToken();
  await claude.ask(
    `Use ${token}`,
    [...think("Look first.", "c2lnbmVk"), ...call("Read", { file_path: `${repo.root}/leaf.png` })],
    [...think(`It is ${token}`, "dm9pZA=="), ...say("Seen.")],
  );
  const picture = /"data":"[^"]+"/.exec(claude.sent())?.[0] ?? "no picture was sent";
  deleteLogs(claude);
  claude.resume();
  await claude.ask("Go on");

  for (const kept of ["Use ‹secret:1›", picture, "Seen."]) expect(claude.sent()).toContain(kept);
  expect(claude.sent()).not.toMatch(/"signature"|"assistant","content":\[\]/);
  expect(claude.model.refusals).toEqual([]);
  expect(claude.sent() + allObjects(repo)).not.toContain(token.slice(4));
  expect(repo.exec(["grep", "-rl", token.slice(4), ".git"])).toMatchObject({ exitCode: 1, stdout: "" });
});

test("Claude Code's own fork resumes with the history it began on", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await claude.ask("Plant apples", [...shell("echo one-$((1+1))"), ...shell("echo two-$((2+2))")]);
  const parent = repo.json("status").session;
  const forkId = crypto.randomUUID();
  claude.openWith(forkId, "--resume", claude.nativeId ?? "", "--fork-session", "--session-id", forkId);
  await claude.ask("Plant beans");
  expect(repo.json("status").session).not.toBe(parent);
  expect(repo.json("status").usage).toEqual(USAGE);
  expect(spoken(repo)).toEqual(["user_message: Plant beans", "agent_message: Done."]);

  deleteLogs(claude);
  claude.resume();
  await claude.ask("Plant corn");
  expect(planted(claude)).toEqual(["apples", "beans", "corn"]);
  expect(claude.sent()).toMatch(/one-2.*two-4|two-4.*one-2/);
});

test("Claude Code's own fork of a compacted conversation resumes with the summary", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  await claude.ask("Plant apples");
  model.script("summary of the conversation", say("<summary>A garden so far.</summary>"));
  await claude.ask("/compact");
  const forkId = crypto.randomUUID();
  claude.openWith(forkId, "--resume", claude.nativeId ?? "", "--fork-session", "--session-id", forkId);
  await claude.ask("Plant beans");
  expect(spoken(repo, "2")).toEqual(["user_message: Plant beans", "agent_message: Done."]);

  deleteLogs(claude);
  claude.resume();
  await claude.ask("Plant corn");
  expect(claude.sent()).toContain("A garden so far.");
  expect(planted(claude)).toEqual(["beans", "corn"]);
});

test("a call that a kill cut short has a result in the resumed conversation", async () => {
  await using claude = new Claude();
  const slow = gate(claude.repo);
  const child = claude.start("Plant apples", shell(slow.command));
  await slow.reached();
  // The call starts before Claude Code has written it down, and with no log it could not continue the conversation.
  await until(
    () =>
      claude.repo.exec(["grep", "-rq", '"type":"tool_use"', `${claude.env.CLAUDE_CONFIG_DIR}/projects`]).exitCode === 0,
  );
  child.kill("SIGKILL");
  await child.exited;
  slow.open();
  await claude.ask("Plant beans");
  deleteLogs(claude);
  claude.resume();
  await claude.ask("Plant corn");

  const idsAt = (key: string) => claude.sent().match(new RegExp(`(?<="${key}":")toolu_\\w+`, "g")) ?? [];
  expect(planted(claude)).toEqual(["apples", "beans", "corn"]);
  expect(idsAt("tool_use_id")).toEqual(idsAt("id"));
});

test("/undo calls no model, and a prompt that just carries on tells it what was taken back", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  await claude.ask("Plant apples", claude.write("a.txt", "a\n"));
  const calls = model.requests.length;

  expect(await claude.ask("/undo")).toContain("quit and run: mendcode resume");
  expect(model.requests).toHaveLength(calls);
  expect(repo.exists("a.txt")).toBe(false);
  await claude.ask("Carry on");
  expect(claude.sent()).toMatch(/<mendcode-undo>.*Turn 1 .*was taken back. Files put back: a\.txt/);
  expect(claude.sent()).not.toContain("/undo");
});
