import { expect, test } from "bun:test";
import { reader } from "../../../core/agents/claude/reader";
import { reader as codexReader } from "../../../core/agents/codex/reader";
import { withAttachmentChanged } from "../../../core/resume/attachment-rows";
import { engineSite } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { PNG } from "../../support/scenarios/sending";

const names = (repo) => repo.json("show", "1").items[0].attachments?.map(({ name }) => name);

test("the engine gets a renamed attachment under its new name, and a removed one not at all", async () => {
  using site = engineSite("anthropic", { "keep.txt": "kept words", "old.log": "misleading words" });
  const { repo, model } = site;
  await site.json("send", "Look", "--agent", "builtin", "--attach", "keep.txt", "--attach", "old.log");
  expect(repo.run("edit", "1").stdout).toMatch(/prompt +Look\n +file +keep\.txt .*\n +file +old\.log/);
  const edit = ["edit", "1", "1", "--attachment"];
  expect(repo.refusal(...edit, "other.txt", "--delete").hint).toContain("1 (keep.txt), 2 (old.log)");
  expect(repo.refusal(...edit, "1", "--rename", "../up.txt").code).toBe("invalid_input");
  expect(repo.run(...edit, "1").exitCode).toBe(2);
  expect(repo.json(...edit, "old.log", "--delete")).toMatchObject({ deleted: true, attachment: "old.log" });
  expect(repo.json(...edit, "1", "--rename", "le café.txt")).toMatchObject({
    deleted: false,
    renamedTo: "le café.txt",
  });
  expect(names(repo)).toEqual(["le café.txt"]);
  await site.send("Again");
  const sent = JSON.stringify(model.requests.at(-1)?.body);
  expect(sent).toContain("le café.txt:\\nkept words");
  expect(sent).not.toMatch(/misleading|keep\.txt/);
});

test("a pasted image leaves the agent's own rows too, and the prompt can still be reworded", () => {
  using repo = sandbox({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  const agent = new HookSession(repo);
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG.toBase64() } };
  agent.promptId = crypto.randomUUID();
  agent.send("UserPromptSubmit", { prompt: "Look" });
  agent.row("user", [{ type: "text", text: "Look" }, image]);
  agent.stop();
  const rows = () => {
    const { nativeId } = repo.json("resume");
    return repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`);
  };
  repo.json("edit", "1", "1", "--attachment", "1", "--rename", "dot.png");
  expect([names(repo), rows()]).toEqual([["dot.png"], expect.stringContaining(PNG.toBase64())]);
  repo.json("edit", "1", "1", "--attachment", "dot.png", "--delete");
  expect(names(repo)).toBeUndefined();
  expect(rows()).not.toMatch(/image\/png|no longer stored/);
  expect(repo.json("edit", "1", "1", "--text", "Look again").deleted).toBe(false);
});

const pasted = (name, text = "same") => `\n\n<attachment name="${name}">\n${text}\n</attachment>`;

test.each([
  ["is removed", [`Look${pasted("a.txt")}${pasted("b.txt")}`], undefined, `Look${pasted("a.txt")}`],
  ["is renamed", [`Look${pasted("a.txt")}${pasted("b.txt")}`], "c.txt", `Look${pasted("a.txt")}${pasted("c.txt")}`],
  ["is found by its content", [`Look${pasted("b ü.txt")}`], undefined, "Look"],
  ["is not guessed at where its content differs", [`Look${pasted("b.txt", "other")}`], undefined, undefined],
  ["is not guessed at among two prompts", [`Look${pasted("b.txt")}`, `Look${pasted("b.txt")}`], undefined, undefined],
])("a text file that send pasted into a prompt %s", (_, prompts, newName, expected) => {
  const stored = prompts.map((content, at) => ({ type: "user", uuid: `${at}`, message: { role: "user", content } }));
  const file = { name: "b.txt", mime: "text/plain", bytes: 5 };
  const item = { itemId: "0", kind: "user_message", text: "Look", attachments: [file] };
  const rows = withAttachmentChanged(reader, stored, { item, file, newName, content: Buffer.from("same\n") });
  expect(rows?.[0].message.content[0].text).toBe(expected);
});

test("an image that Codex's row holds whole is taken out of it", () => {
  const content = [
    { type: "input_image", image_url: `data:image/png;base64,${PNG.toBase64()}` },
    { type: "input_text", text: "Look" },
  ];
  const stored = [{ type: "response_item", payload: { type: "message", role: "user", content } }];
  const file = { name: "dot.png", mime: "image/png", bytes: PNG.length };
  const item = { itemId: "0", kind: "user_message", text: "Look", attachments: [file] };
  const rows = JSON.stringify(withAttachmentChanged(codexReader, stored, { item, file, content: PNG }));
  expect(rows).toContain("Look");
  expect(rows).not.toContain(PNG.toBase64());
});
