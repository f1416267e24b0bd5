import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { countTo } from "../../support/scenarios/history";

test("the timeline shows number, time, size, prompt and label, and strikes undone turns through", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const session = countTo(repo, 2);
  repo.json("label", "good", "--turn", "1");
  repo.json("undo");
  expect(repo.run("timeline").stdout.replace(/\d{4}-\d\d-\d\d \d\d:\d\d/g, "TIME")).toBe(
    `Session ${session}\n1  TIME  1 file  +1 -1  Turn 1 [good]\n2  TIME  1 file  +1 -1  Turn 2 (undone)\n`,
  );
  const coloured = repo.ok([BINARY, "timeline"], { env: { FORCE_COLOR: "1" } });
  expect(coloured.split("\x1b[9m").slice(1)).toEqual([expect.stringContaining("Turn 2\x1b[29m")]);
  const { turns } = repo.json("timeline");
  const ids = { turnId: expect.any(String), commit: repo.git("rev-parse", `mendcode/sessions/${session}`) };
  expect(Math.abs(turns[0].at - Date.now())).toBeLessThan(3_600_000);
  expect(turns).toMatchObject([
    { number: 1, ...ids, preview: "Turn 1", reverted: false, label: "good" },
    { number: 2, reverted: true },
  ]);
});

test("a preview is the first 120 characters, none cut in half", () => {
  using repo = sandbox();
  repo.turn("🙂".repeat(200), "true");
  expect(repo.json("timeline").turns[0].preview).toBe("🙂".repeat(120));
});

test("the timeline pages by --limit, --before and --after", () => {
  using repo = sandbox();
  countTo(repo, 5);
  for (const [flags, numbers, more] of [
    ["--limit 2", [4, 5], true],
    ["--limit 2 --before 4", [2, 3], true],
    ["--limit 2 --before 3", [1, 2], false],
    ["--limit 2 --after 1", [2, 3], true],
    ["--after 1 --before 4", [2, 3], false],
    ["--after 5", [], false],
    ["--before 1", [], false],
  ] as const) {
    const turns = numbers.map((number) => ({ number }));
    expect(repo.json("timeline", ...flags.split(" "))).toMatchObject({ turns, more });
  }
  expect(repo.run("timeline", "--limit", "2").stderr).toBe("hint: There are more turns: add --before 4\n");
});

test("a notice is not listed as a prompt", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  for (const text of ["Work", "<task-notification>\n<status>completed</status>\n</task-notification>"]) {
    agent.prompt(text);
    agent.stop();
  }
  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Work" }]);
});
