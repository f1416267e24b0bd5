import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { changedIn, LINES, project, set } from "../../support/scenarios/shipping";
import { sed } from "../../support/shell";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

const hunksOf = (repo: Sandbox, ...args: string[]): { id: string; path: string; turn: number; patch: string }[] =>
  repo.json("review", ...args).hunks;
const listed = (repo: Sandbox, ...args: string[]) =>
  hunksOf(repo, ...args).map(({ turn, patch }) => `${turn} ${changedIn(patch).join(" ")}`);

test("a drop is a turn that keeps hand edits, tells the agent why, and can be undone", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Tune it");
  agent.shell(`${set(3, "good")}; ${set(20, "bad")}`);
  agent.stop();
  repo.sh(set(21, "by hand"));
  const before = repo.state();
  const [good, bad] = hunksOf(repo);
  expect(listed(repo)).toEqual(["1 -line 3 +good", "1 -line 20 +bad"]);
  repo.ok(["git", "apply", "-R", "--check"], { stdin: bad.patch });

  expect(repo.json("review", "--drop", bad.id, "--dry-run").patch).toContain("-bad");
  const report = repo.json("review", "--drop", bad.id, "-m", "It breaks Safari");
  expect(report).toMatchObject({ turn: 2, turns: [1], complete: true, files: { restored: ["a.js"] } });
  expect(repo.read("a.js")).toBe(LINES.replace("line 3\n", "good\n").replace("line 21", "by hand"));
  expect(hunksOf(repo).map(({ id }) => id)).toEqual([good.id]);
  expect(repo.refusal("review", "--drop", bad.id).code).toBe("not_found");
  repo.json("undo");
  expect(repo.state()).toEqual(before);
  repo.json("redo");

  const told = agent.send("UserPromptSubmit", { prompt_id: "next", prompt: "Go on" }).stdout;
  expect(told).toContain("I dropped the change of turn 1 to a.js. Why: It breaks Safari");
  expect(told).toContain("+bad");
  expect(repo.refusal("review", "--drop", good.id).code).toBe("busy");
});

test("--done ends a review, also for a fork, and a range is listed again", () => {
  using repo = project();
  const { session } = repo.turn("One", set(3, "one"));
  expect(repo.json("review", "--done")).toEqual({ session, reviewedTo: 1 });
  expect(repo.json("review")).toEqual({ session, turns: [], hunks: [] });
  repo.turn("Two", set(3, "two"));
  repo.json("fork");
  expect(listed(repo)).toEqual(["2 -one +two"]);
  expect(listed(repo, "..")).toEqual(["2 -line 3 +two"]);
});

test.each([
  ["a new file", "mkdir -p d; echo new > d/new.js", 1],
  ["an empty one", ": > empty", 1],
  ["a deleted file", "rm a.js", 1],
  ["a deleted empty one", "rm nothing", 1],
  ["a binary file", "printf 'b\\0' > picture", 1],
  ["a link", "ln -sf a.js link", 1],
  ["a link in a file's place", "ln -sf picture a.js", 1],
  ["a mode", "chmod +x a.js", 1],
  ["a rename with an edit", `mv a.js b.js; ${set(3, "edit", "b.js")}`, 2],
  ["a last line without its end", "printf more >> a.js", 1],
  ["other line ends and bytes", "printf 'caf\\351\\r\\n' >> a.js", 1],
])("%s can be dropped", (_, script, count) => {
  using repo = project({ picture: "a\0", nothing: "" });
  const before = repo.state();
  repo.turn("Change", script);
  const ids = hunksOf(repo).map(({ id }) => id);
  expect(ids).toHaveLength(count);
  repo.json("review", "--drop", ids.join());
  expect(repo.state()).toEqual(before);
  expect(hunksOf(repo)).toEqual([]);
});

test.skipIf(lacks("tmux"))(
  "on a terminal, hunks are kept, split, dropped, edited and commented on, as one turn",
  async () => {
    using repo = project();
    repo.turn("Tune it", [set(3, "good"), set(5, "bad"), set(15, "nearly"), set(28, "odd")].join("; "));
    const env = { EDITOR: "sed -i.bak s/nearly/right/" };
    using screen = startScreen(repo, ["sh", "-c", `${BINARY} review; cat`], 80, 24, env);
    await screen.shows(/a\.js +1 of 3\nturn 1 {2}Tune it/);
    screen.write("syd");
    await screen.shows("Why drop it?");
    await screen.enter("Not needed");
    await screen.shows("3 of 4");
    screen.write("e");
    await screen.shows("4 of 4");
    screen.write("c");
    await screen.shows("Your comment");
    await screen.enter("Explain this");
    await screen.shows(/drop +a\.js: Not needed\nedit +a\.js\ncomment +a\.js: Explain this/);
    expect(repo.read("a.js")).toContain("bad");
    screen.press("Enter");
    await screen.shows("Reviewed turn 1.");
    expect(changedIn(repo.git("diff")).filter((line) => line[0] === "+")).toEqual(["+good", "+right", "+odd"]);
    expect(repo.json("show").prompt).toMatch(
      /Why: Not needed[\s\S]*It now reads:\n +right[\s\S]*Comment: Explain this/,
    );
    expect(repo.json("review").turns).toEqual([]);
  },
);

test.skipIf(lacks("tmux"))("a review that is left halfway goes on there, and browse offers it", async () => {
  using repo = project();
  repo.turn("Tune it", `${set(3, "one")}; ${set(20, "two")}`);
  using screen = startScreen(repo, [BINARY, "browse"], 80, 24);
  for (const [shown, keys, left] of [
    [/1 of 2/, "yq", "1 hunk will wait"],
    [/1 of 1[\s\S]*\+two/, "y", "count as reviewed"],
  ] as const) {
    await screen.shows("actions");
    screen.press("Enter");
    await screen.shows("Review");
    screen.write("v");
    await screen.shows(shown);
    screen.write(keys);
    await screen.shows(left);
    screen.press("Enter");
  }
  await screen.shows("Reviewed turn 1.");
  expect(repo.json("status").turn).toBe(1);
});

test("undoing a review's drops opens that review again", () => {
  using repo = project();
  repo.turn("One", `${set(3, "good")}; ${set(20, "bad")}`);
  repo.json("review", "--drop", hunksOf(repo)[1].id);
  repo.json("review", "--done");
  expect(repo.run("undo").stdout).not.toContain("The prompt was");
  expect(hunksOf(repo)).toHaveLength(2);
});

test("a file that the user has deleted is not listed, and one that a rename replaced is", () => {
  using repo = project({ "b.js": "b\n", "c.js": LINES.toUpperCase() });
  repo.turn("Cut", `${sed("5d", "c.js")}; rm b.js`);
  repo.sh("rm c.js");
  repo.turn("Move", "mv a.js b.js");
  repo.json(
    "review",
    "--drop",
    hunksOf(repo)
      .map(({ id }) => id)
      .join(),
  );
  expect(repo.git("status", "-s")).toBe(" D c.js");
});
