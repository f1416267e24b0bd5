import { expect, test } from "bun:test";
import { BINARY } from "../../../support/sandbox";
import { JOURNAL, prompts, sessionsOf, statuses, Team } from "../../../support/scenarios/team";

test("a teammate fetches a session whole, with its undone turns, and forks it into a worktree", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const { session } = laptop.turn("One", "echo first > one.txt");
  laptop.turn("Two", "echo second > two.txt");
  laptop.json("undo");
  expect(team.remoteRefs()).toBe("");

  const { stdout } = laptop.run("push");
  expect(stdout).toMatch(
    /^To origin \(.*remote\.git\):\n {2}\w{12} {2}One {2}new, 1 turn {2}sends 2 files, .*\nSnapshots hold/,
  );
  expect(team.remoteRefs().match(/refs\/.*/g)).toEqual([JOURNAL + session, `refs/mendcode/sessions/${session}`]);
  expect(statuses(desktop, "fetch")).toEqual(["new"]);
  expect(desktop.git("rev-parse", JOURNAL + session)).toBe(laptop.git("rev-parse", JOURNAL + session));
  expect(desktop.exists("one.txt")).toBe(false);
  expect(desktop.run("diff", "2", "-s", session).stdout).toContain("+second");
  const { directory } = desktop.json("fork", "1", "-s", session, "--worktree");
  expect(desktop.state(directory)).toEqual(laptop.state());
  expect([desktop.fsck(), desktop.run("doctor").exitCode]).toEqual(["", 0]);
});

test("turns and undos flow both ways, and a side that is ahead keeps what it has", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  expect([...statuses(laptop, "push"), ...statuses(desktop, "fetch")]).toEqual(["up_to_date", "up_to_date"]);
  desktop.turn("Two", "echo second > two.txt");
  expect(statuses(desktop, "fetch")).toEqual(["ahead"]);
  expect(desktop.json("push").sessions).toMatchObject([{ status: "updated", newTurns: 1 }]);
  expect(statuses(laptop, "push")).toEqual(["ahead"]);
  expect(statuses(laptop, "fetch")).toEqual(["updated"]);
  expect(prompts(laptop, session)).toEqual(["One", "Two"]);
  desktop.json("undo");
  desktop.json("push");
  laptop.json("fetch");
  expect(prompts(laptop, session)).toEqual(["One"]);
  const shown = `mendcode/sessions/${session}`;
  expect(team.git("rev-parse", shown)).toBe(desktop.git("rev-parse", shown));
});

test("only the sessions that were asked for move", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const [a = "", b, c] = ["Apples", "Beans", "Corn"].map((prompt) => laptop.turn(prompt, "true", "--new").session);
  expect(statuses(laptop, "push", "--all", "--dry-run")).toEqual(["new", "new", "new"]);
  expect(team.remoteRefs()).toBe("");
  expect(laptop.json("push").sessions).toMatchObject([{ id: c }]);
  expect(laptop.json("push", "origin", "apples").sessions).toMatchObject([{ id: a }]);
  expect(statuses(laptop, "push", "--all")).toEqual(["new", "up_to_date", "up_to_date"]);
  desktop.json("fetch", "origin", a.slice(0, 8));
  expect(sessionsOf(desktop)).toEqual([a]);
  expect(desktop.json("fetch", "-s", "beans").sessions).toMatchObject([{ id: b, status: "new" }]);
  expect(sessionsOf(desktop)).toHaveLength(2);
  expect(desktop.refusal("fetch", "origin", "dill").code).toBe("not_found");
  expect(laptop.refusal("push", a).hint).toContain("mendcode push origin [SESSION…]");
  expect(laptop.refusal("push", "../nowhere.git").code).toBe("git_failed");
  expect(laptop.run("push", "origin", a, "--all").exitCode).toBe(2);
});

test("a running turn stays behind, and a fetch leaves a running turn alone", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.turn("Two", "true");
  laptop.json("turn", "begin", "-m", "Unfinished");
  expect(laptop.json("push").sessions[0].notes).toEqual(["Turn 3 is still running, and was left out."]);
  expect(team.remoteHolds("Unfinished")).toBe(false);
  laptop.git("push", "--quiet", "origin", JOURNAL + session);

  desktop.json("turn", "begin", "-m", "Mine");
  const [{ id: fork, status }] = desktop.json("fetch").sessions;
  desktop.json("turn", "end");
  expect([status, prompts(desktop, session), prompts(desktop, fork)]).toEqual([
    "forked",
    ["One", "Mine"],
    ["One", "Two"],
  ]);
});

test("undo loses nothing where the files never had the fetched turns", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  team.start();
  desktop.turn("Two", "echo theirs > greet.txt; echo theirs > new.txt");
  desktop.json("push");
  laptop.write({ "new.txt": "mine\n" });
  const before = laptop.state();
  expect(laptop.json("fetch").sessions[0].notes[0]).toContain("Your files were not changed");
  expect(laptop.refusal("undo").code).toBe("conflict");
  expect(laptop.state()).toEqual(before);
  laptop.sh("mv new.txt mine.txt");
  expect(laptop.json("undo").files).toMatchObject({ restored: [], removed: [] });
  laptop.json("redo");
  expect(["greet.txt", "mine.txt", "one.txt"].map((path) => laptop.read(path))).toEqual([
    "theirs\n",
    "mine\n",
    "first\n",
  ]);
});

test("a deleted session stays deleted until it is asked back", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  desktop.json("session", "delete", session, "--yes");
  laptop.turn("Two", "true");
  laptop.json("push");
  expect(statuses(desktop, "fetch")).toEqual(["deleted"]);
  expect(sessionsOf(desktop)).toEqual([]);
  expect(statuses(desktop, "fetch", "--deleted")).toEqual(["new"]);
  expect(statuses(desktop, "fetch")).toEqual(["up_to_date"]);
  expect(prompts(desktop, session)).toEqual(["One", "Two"]);
});

test("a folder that is no repository shares by path", () => {
  using team = new Team();
  const cwd = `${team.laptop.base}/plain`;
  team.laptop.write({ [`${cwd}/a.txt`]: "a" });
  for (const args of [
    ["run", "-m", "Plain", "--", "true"],
    ["push", "../remote.git"],
  ])
    team.laptop.ok([BINARY, ...args], { cwd });
  expect(team.desktop.json("fetch").sessions).toMatchObject([{ title: "Plain", status: "new" }]);
});

test("a link that a fetched snapshot puts where an agent's settings go is not written through", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const outside = `${desktop.base}/outside`;
  desktop.sh(`mkdir ${outside}`);
  const { session } = laptop.turn("Link", `ln -s ${outside} .claude`);
  laptop.json("push");
  desktop.json("init", "--agent", "claude");
  desktop.json("fetch");
  expect(desktop.json("fork", "-s", session, "--worktree").notes[0]).toContain("through a link");
  expect(desktop.state(outside)).toEqual({});
});

test.each(["push fetch", "fetch push"])("an archive here and a later turn there converge, by %s", (order) => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.json("session", "archive", session);
  desktop.turn("Two", "echo second > two.txt");
  const round = () =>
    [desktop, laptop].flatMap((clone) => order.split(" ").flatMap((it) => statuses(clone, it, "-s", session)));
  round();
  round();
  expect(new Set(round())).toEqual(new Set(["up_to_date"]));
  const journal = `mendcode/journal/${session}`;
  expect(laptop.git("rev-parse", journal)).toBe(desktop.git("rev-parse", journal));
  expect(JSON.parse(laptop.git("show", `${journal}:head.json`))).not.toHaveProperty("archived");
});
