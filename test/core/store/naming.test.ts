import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { countTo } from "../../support/scenarios/history";

test("a turn is named by number, label, or a prefix of its id or commit", () => {
  using repo = sandbox();
  countTo(repo, 2);
  repo.json("label", "tests pass", "--turn", "1");
  const { turnId, commit } = repo.json("show", "1");
  for (const name of ["tests pass", turnId.slice(0, 8), commit.slice(0, 7), commit])
    expect(repo.json("show", name).turn).toBe(1);
  for (const name of ["0", "3", "tests", ""]) expect(repo.refusal("undo", name).code).toBe("not_found");
  repo.json("label", "tests pass");
  expect(repo.refusal("undo", "tests pass")).toMatchObject({ code: "ambiguous", hint: "Pick one of: 1, 2" });
  expect(repo.run("label").stdout).toBe("Turn 2 has no label now.\n");
  expect(repo.json("show", "tests pass").turn).toBe(1);
});

test("a label that could not name a turn is refused", () => {
  using repo = sandbox();
  countTo(repo, 1);
  for (const text of ["12", "two\nlines", "x".repeat(81)])
    expect(repo.refusal("label", text).code).toBe("invalid_input");
});

test("sessions are listed newest first, and named by id, id prefix or title", () => {
  using repo = sandbox();
  expect(repo.json("sessions")).toEqual({ sessions: [] });
  expect(repo.refusal("timeline").code).toBe("not_found");
  const ids = ["Fix the parser", "Same", "Same"].map((prompt) => repo.turn(prompt, "true", "--new").session);
  const [first = ""] = ids;
  expect(repo.json("sessions").sessions).toMatchObject([
    { id: ids[2], current: true },
    { id: ids[1], current: false },
    { id: first, title: "Fix the parser", pinned: false, tags: [], turns: 1 },
  ]);
  expect(repo.run("sessions").stdout).toMatch(
    new RegExp(`^Active\n\\* ${ids[2]} .* 1 turn  Same\n {4}idle .*\n  ${ids[1]}`),
  );
  for (const name of [first, first.slice(0, 7), "fix the parser"])
    expect(repo.json("show", "-s", name).session).toBe(first);
  expect(repo.refusal("timeline", "Same")).toMatchObject({ code: "ambiguous", hint: expect.stringContaining(ids[1]) });
  for (const name of ["nothing", "", "../x"]) expect(repo.refusal("timeline", name).code).toBe("not_found");
});
