import { expect, test } from "bun:test";
import { call, say, think, USAGE } from "../support/agents/model-server";
import { allObjects, fakeToken, gate, spoken, until } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";

function usageOf(replies: number) {
  return Object.fromEntries(Object.entries(USAGE).map(([kind, tokens]) => [kind, tokens * replies]));
}

test("a reply of several blocks and parallel calls is recorded whole, and its usage is counted once", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const calls = [...claude.write("a.txt", "a\n"), ...claude.write("b.txt", "b\n"), ...shell("echo c > c.txt")];
  await claude.ask("Write at once", [...think("Three files.", "c2lnbmVk"), ...say("Writing."), ...calls]);
  await claude.ask("Only talk");

  expect(spoken(repo, "1")).toEqual([
    "user_message: Write at once",
    "reasoning: Three files.",
    "agent_message: Writing.",
    ...["tool: Write", "tool: Write", "tool: Bash"],
    "agent_message: Done.",
  ]);
  expect(claude.model.requests).toHaveLength(3);
  expect(repo.json("show", "1")).toMatchObject({ usage: usageOf(2), paths: [] });
  expect(repo.json("status").usage).toEqual(usageOf(3));
});

test("a background sub-agent's changes belong to the turn that started it", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const before = repo.state();
  const slow = gate(repo);
  model.script("Do the side job", shell(`${slow.command}; echo late > late.txt`), claude.write("later.txt", "later\n"));
  model.script("<task-notification>", shell("echo noted > noted.txt"), say("The side job is done."));
  const task = { description: "Side job", prompt: "Do the side job", subagent_type: "general-purpose" };
  const child = claude.start("Delegate", call("Agent", { ...task, run_in_background: true }), say("It is under way."));
  await slow.reached();
  await until(() => repo.json("timeline").turns.length === 1);
  expect(repo.refusal("undo").code).toBe("busy");
  slow.open();
  expect(await child.exited).toBe(0);

  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Delegate", outcome: "completed", files: 3 }]);
  expect(spoken(repo).filter((line) => line.includes("_message"))).toEqual([
    "user_message: Delegate",
    "agent_message: It is under way.",
    "agent_message: The side job is done.",
  ]);
  expect(repo.json("undo").files.removed).toEqual(["late.txt", "later.txt", "noted.txt"]);
  expect(repo.state()).toEqual(before);
  expect(repo.json("status").usage).toEqual(usageOf(model.requests.length));
});

test("/compact is a notice on the turn before it, not a prompt", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await claude.ask("Write a file", claude.write("a.txt", "a\n"));
  await claude.ask("/compact");
  await claude.ask("Only talk");

  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Write a file" }, { preview: "Only talk" }]);
  expect(spoken(repo, "1")).toContain("notice: Conversation compacted");
  expect(spoken(repo, "1").filter((line) => line.startsWith("user_message"))).toHaveLength(1);
  expect(spoken(repo, "2")).toEqual(["user_message: Only talk", "agent_message: Done."]);
});

test("a token in a prompt, a thought, a command and its output reaches no git object", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  const token = fakeToken();
  await claude.ask(`Use ${token}`, [...think(`It is ${token}`, "c2lnbmVk"), ...shell(`echo ${token}`)], say(token));

  expect(JSON.stringify(model.requests)).toContain(token);
  expect(allObjects(repo)).not.toContain(token.slice(4));
  expect(repo.json("show").prompt).toBe("Use ‹secret:1›");
  expect(allObjects(repo)).not.toContain("‹secret:2›");
});
