import { expect, test } from "bun:test";
import { opencode as adapter } from "../../core/agents/opencode/adapter";
import { call, type Step, say } from "../support/agents/model-server";
import { gate, spoken, until } from "../support/scenarios/recording";
import { Opencode, shell, write } from "./opencode";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** One opencode that keeps running, driven by the requests that its screen makes. */
async function running(opencode: Opencode) {
  const post = await opencode.serve();
  const { repo, model } = opencode;
  const type = (id: string, text: string, ...files: object[]) =>
    post(`/session/${id}/message`, { parts: [{ type: "text", text }, ...files] });
  const newest = () => repo.json("timeline").turns.at(-1);
  const ended = (prompt: string) => until(() => newest()?.preview === prompt && !repo.json("status").running);
  const ask = async (id: string, prompt: string, ...steps: Step[]) => {
    model.script(prompt, ...steps);
    const reply = await type(id, prompt);
    await ended(prompt);
    return reply;
  };
  return { post, type, ask, ended, newest, id: (await post("/session")).id as string };
}

test("a running opencode is rewound by `mend undo`, told of other undos, and followed through its own", async () => {
  await using opencode = new Opencode();
  const { repo, model } = opencode;
  const { post, type, ask, id } = await running(opencode);
  await ask(id, "Write the first", write("one.txt", "1\n"));
  await ask(id, "Write the second", write("two.txt", "2\n"));
  repo.write({ "mine.txt": "mine\n" });

  const requests = () => model.requests.filter(({ tools }) => tools?.length).length;
  const asked = requests();
  await type(id, "mend undo");
  expect(requests()).toBe(asked);
  expect([repo.exists("two.txt"), repo.exists("one.txt"), repo.exists("mine.txt")]).toEqual([false, true, true]);
  await ask(id, "Write the third", write("three.txt", "3\n"));
  expect(opencode.seen()).toContain("Write the first");
  expect(opencode.seen()).not.toMatch(/second|two\.txt|mend undo|rewound/);

  repo.json("undo");
  const { info } = await ask(id, "Write the fourth", write("four.txt", "4\n"));
  expect(opencode.seen()).toMatch(/<mendcode-undo>.*three\.txt.*Write the fourth/);
  expect(spoken(repo)[0]).toBe("user_message: Write the fourth");

  await post(`/session/${id}/revert`, { messageID: info.parentID });
  expect(repo.exists("four.txt")).toBe(false);
  await ask(id, "Write the fifth", write("five.txt", "5\n"));
  expect(repo.json("show").items.length).toBe(3);
  await opencode.run(repo.json("resume"), "What is left");
  expect(opencode.seen().match(/Write the \w+|mendcode-undo/g)).toEqual(["Write the first", "Write the fifth"]);

  const side = repo.json("fork", "--read-only");
  const guarded = (await post("/session")).id;
  await ask(guarded, "Try to write", write("denied.txt", "no\n"));
  expect(repo.json("status").session).toBe(side.session);
  expect(opencode.seen()).toContain("This is a read-only fork");
  expect(repo.exists("denied.txt")).toBe(false);
  expect(repo.json("status").faults).toEqual([]);
});

test("attachments, sub-agents, shell commands, interrupts, compactions and opencode's forks are recorded", async () => {
  await using opencode = new Opencode();
  const { repo, model } = opencode;
  const { post, type, ask, ended, newest, id } = await running(opencode);
  model.script("Helper's job", write("helper.txt", "helped\n"), say("Helper is done."));
  const task = { description: "Help", prompt: "Helper's job", subagent_type: "general" };
  model.script("Delegate this", call("task", task), call("edit", { filePath: "none", oldString: "a", newString: "b" }));
  await type(id, "Delegate this", { type: "file", mime: "image/png", url: `data:image/png;base64,${PIXEL}` });
  await ended("Delegate this");
  expect(repo.json("timeline").turns).toMatchObject([{ files: 1, outcome: "completed" }]);
  expect(repo.json("show").items).toMatchObject([
    { kind: "user_message", attachments: [{ mime: "image/png" }] },
    { subAgent: { agent: "general", model: "model-1", state: "completed", result: "Helper is done." } },
    { tool: { name: "edit" }, status: "failed" },
    { kind: "agent_message" },
  ]);
  await post(`/session/${id}/shell`, { agent: "build", command: "echo by-hand" });
  await until(() => spoken(repo).includes("user_message: echo by-hand"));

  const slow = gate(repo);
  model.script("Take your time", shell(`echo half > half.txt; ${slow.command}`));
  const cutOff = type(id, "Take your time");
  await slow.reached();
  await post(`/session/${id}/abort`);
  await cutOff;
  await ended("Take your time");
  expect(newest()).toMatchObject({ outcome: "interrupted", files: 1 });
  await post(`/session/${id}/summarize`, { providerID: "scripted", modelID: "model-1" });
  await until(() => spoken(repo).includes("notice: Conversation compacted"));

  repo.json("undo");
  await opencode.run(repo.json("resume"), "Look again");
  expect(opencode.seen()).toMatch(/Delegate this.*Helper is done.*by-hand.*Look again/);
  expect(opencode.seen()).toContain(PIXEL);
  expect(opencode.seen()).not.toContain("Take your time");

  const { session } = repo.json("status");
  const copy = (await post(`/session/${id}/fork`)).id;
  await ask(copy, "Go on in the copy", say("Copied."));
  expect(repo.json("status").session).not.toBe(session);
  expect(spoken(repo)).toEqual(["user_message: Go on in the copy", "agent_message: Copied."]);
  await ask(copy, "One too many");
  repo.json("undo");
  await opencode.run(repo.json("resume"), "And now");
  // The copy began with a compaction that covers the undone turn, so it gets the turns that it inherited in its place.
  expect(opencode.seen()).toMatch(/Delegate this.*Go on in the copy.*And now/);
  expect(opencode.seen()).not.toMatch(/Take your time|One too many/);
  expect(repo.json("status").faults).toEqual([]);
});

test("the plugin passes on a long context whole, and does no harm once mendcode is gone", async () => {
  await using opencode = new Opencode();
  const { repo } = opencode;
  const [plugin, program] = [".opencode/plugins/mendcode.js", `${repo.base}/stand-in`];
  const context = "x".repeat(adapter.contextLimit);
  repo.write({
    [plugin]: repo.read(plugin).replace(/^const PROGRAM = .*/m, `const PROGRAM = ${JSON.stringify(program)};`),
    [program]: `#!/bin/sh\ncat >/dev/null\necho '${adapter.formatReply({ context })}'\n`,
  });
  repo.sh(`chmod +x ${program}`);
  const { type, id } = await running(opencode);
  await type(id, "Read all this");
  expect(opencode.seen().includes(context)).toBe(true);

  repo.write({ [program]: null });
  opencode.model.script("Carry on", write("alone.txt", "alone\n"), say("All is well."));
  expect(JSON.stringify(await type(id, "Carry on"))).toContain("All is well.");
  expect(repo.read("alone.txt")).toBe("alone\n");
});
