import { expect, test } from "bun:test";
import { gemini as adapter } from "../../core/agents/gemini/adapter";
import { call, say } from "../support/agents/gemini-model";
import { spoken } from "../support/scenarios/recording";
import { Gemini, shell, write } from "./gemini";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("an image, a sub-agent and a repeated call are recorded, each call with its own snapshot", async () => {
  await using gemini = new Gemini({ "greet.txt": "hello\n", "dot.png": Buffer.from(PIXEL, "base64") });
  const { repo, model } = gemini;
  model.script("Side job", write("side.txt", "side\n"), call("complete_task", { result: { response: "Side done" } }));
  const delegate = call("invoke_agent", { agent_name: "generalist", prompt: "Side job" });
  const append = shell("echo x >> x.txt");
  await gemini.ask(
    "Look at @greet.txt",
    call("read_file", { file_path: "dot.png" }),
    append,
    append,
    delegate,
    say("Seen"),
  );

  const { items, paths, prompt } = repo.json("show");
  expect([prompt, paths]).toEqual(["Look at @greet.txt", []]);
  expect(items[1].attachments).toMatchObject([{ mime: "image/png" }]);
  expect(items[4].subAgent).toMatchObject({ agent: "generalist", state: "completed" });
  expect(items[4].text).toContain("Side done");

  repo.write({ [`${repo.home}/.gemini/tmp`]: null });
  await gemini.resume("Last job");
  expect(model.seen).toContain(PIXEL);

  repo.json("undo");
  repo.json("undo", "1", "--part", "3");
  expect([repo.read("x.txt"), repo.exists("side.txt")]).toEqual(["x\n", false]);
});

test("a failed request ends its turn, and the digest that it carried is sent again", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  repo.turn("Outside job", { "a.txt": "a\n" });
  const moved = repo.json("resume", "--agent", "gemini");
  await expect(gemini.run(moved, "Doomed job", [{ status: 400, message: "No" }])).rejects.toThrow("exited");
  expect(model.seen).toContain("Outside job");
  expect(repo.json("show")).toMatchObject({ prompt: "Doomed job", outcome: "failed" });

  await gemini.resume("Next job");
  expect(model.seen).toMatch(/Next job.*Outside job/);
  expect(repo.json("sessions").sessions).toHaveLength(1);
});

test("a resume keeps a compaction, unless its turn is undone", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  await gemini.ask(
    "First job",
    say(`First reply ${Array.from({ length: 2000 }, (_, at) => Bun.hash(String(at))).join(" ")}`),
  );
  model.promptTokens = 900_000;
  const shrink = async () => {
    model.promptTokens = 100;
    return say("Second reply");
  };
  await gemini.resume("Second job", write("b.txt", "b\n"), shrink);
  expect(model.seen).toContain("state_snapshot");
  expect(spoken(repo)).toEqual([
    "user_message: Second job",
    "tool: write_file",
    "notice: Conversation compacted",
    "agent_message: Second reply",
  ]);

  repo.write({ [`${repo.home}/.gemini/tmp`]: null });
  await gemini.resume("Third job");
  expect(model.seen).toMatch(/state_snapshot.*Second reply.*Third job/);
  expect(model.seen).not.toContain("First reply");

  repo.json("undo", "2");
  await gemini.resume("Fourth job");
  expect(model.seen).toContain("First reply");
  expect(model.seen).not.toMatch(/state_snapshot|Second|Third/);
});

test("a conversation from before the hooks is resumed whole, and context at the limit arrives whole", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  repo.json("init", "--remove", "--agent", "gemini");
  const context = "c".repeat(adapter.contextLimit);
  const hooks = { BeforeAgent: [{ hooks: [{ type: "command", command: `cat ${repo.base}/reply` }] }] };
  repo.write({
    [`${repo.base}/reply`]: adapter.formatReply({ context }),
    ".gemini/settings.json": JSON.stringify({ hooks }),
  });
  await gemini.ask("Early job", say("Early reply"));
  expect(model.seen.includes(context)).toBe(true);

  repo.write({ ".gemini": null });
  repo.json("init", "--agent", "gemini");
  await gemini.run({ argv: ["gemini", "--resume", "latest"], directory: repo.root }, "First job");
  expect(spoken(repo)).toEqual(["user_message: First job", "agent_message: Done."]);
  repo.write({ [`${repo.home}/.gemini/tmp`]: null });
  await gemini.resume("Second job");
  expect(model.seen).toMatch(/Early job.*Early reply.*First job.*Second job/);
  expect(model.seen).not.toContain("hook_context");
});
