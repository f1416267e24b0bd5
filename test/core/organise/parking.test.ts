import { expect, test } from "bun:test";
import { engineSite } from "../../support/agents/engine";
import { sandbox } from "../../support/sandbox";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const drafts = (repo) => repo.json("sessions", "--drafts").sessions.map(({ draft }) => draft);

test("a parked prompt outlasts other turns, and is sent as it was typed, once", async () => {
  using site = engineSite();
  const { repo, model } = site;
  const parked = repo.json("send", "--park", `Use ${TOKEN}`, "--attach", "a.txt");
  expect(parked).toMatchObject({ draft: "Use ‹secret›", attachments: [{ name: "a.txt" }] });
  expect(model.requests).toEqual([]);
  await site.send("Something else");
  expect(repo.refusal("send", "--draft", "--agent", "nobody").message).toContain("nobody");
  expect(drafts(repo)).toEqual(["Use ‹secret›"]);
  expect(await site.json("send", "--draft")).toMatchObject({ session: parked.session, turn: 2 });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(new RegExp(`(?=.*${TOKEN})(?=.*a\\.txt)`));
  expect(drafts(repo)).toEqual([]);
});

test("a draft is replaced or discarded only when that is asked for", () => {
  using repo = sandbox();
  repo.turn("No draft here", "true");
  expect(repo.run("sessions", "--drafts").stdout).toBe("No session matches.\n");
  repo.json("send", "--park", "First", "--new");
  expect(repo.refusal("send", "--park", "Second")).toMatchObject({ code: "conflict" });
  expect(drafts(repo)).toEqual(["First"]);
  repo.json("send", "--park", "--draft", "Second");
  expect(repo.json("send", "--discard")).toMatchObject({ draft: null, discarded: "Second" });
  expect(repo.refusal("send", "--discard").code).toBe("not_found");
  expect(repo.refusal("send", "--park", " ").code).toBe("invalid_input");
  expect(repo.run("send", "--park", "Third", "--model", "m").exitCode).toBe(2);
  expect(drafts(repo)).toEqual([]);
});
