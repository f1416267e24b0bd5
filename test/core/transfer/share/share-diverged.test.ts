import { expect, test } from "bun:test";
import { BINARY } from "../../../support/sandbox";
import { fakeToken } from "../../../support/scenarios/recording";
import { allLines, prompts, sessionsOf, statuses, Team } from "../../../support/scenarios/team";

function sync({ laptop, desktop }: Team): void {
  for (const repo of [laptop, desktop]) repo.json("push", "--all");
  for (const repo of [laptop, desktop]) repo.json("fetch");
}

test("a session that went on in two places arrives once as a fork on each, and both lines go on flowing", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.turn("Left", "echo left > left.txt");
  desktop.turn("Right", "echo right > right.txt");
  laptop.json("push");

  const [{ id: fork, ...arrival }] = desktop.json("fetch").sessions;
  expect(arrival).toMatchObject({ status: "forked", remoteId: session, newTurns: 1, title: "One (diverged)" });
  expect(desktop.json("tree").nodes).toMatchObject([{ id: session }, { id: fork, parent: session, atTurn: 1 }]);
  expect(statuses(desktop, "fetch")).toEqual(["up_to_date"]);
  expect(statuses(desktop, "push", "--all")).toEqual(["forked", "up_to_date"]);
  laptop.turn("Further", "true");
  desktop.turn("Onward", "true");
  sync(team);
  expect(prompts(laptop, session)).toEqual(["One", "Left", "Further"]);
  expect(prompts(desktop, session)).toEqual(["One", "Right", "Onward"]);

  desktop.json("merge", fork);
  expect([desktop.read("left.txt"), desktop.read("right.txt")]).toEqual(["left\n", "right\n"]);
  desktop.turn("Guest", "true", "-s", fork);
  sync(team);
  expect(prompts(laptop, session)).toEqual(["One", "Left", "Further", "Guest"]);
  const third = team.clone();
  third.json("fetch", "origin", session);
  for (const repo of [laptop, third]) expect(allLines(repo)).toEqual(allLines(desktop));
  expect(sessionsOf(third)).toHaveLength(2);
  for (const repo of [laptop, desktop]) expect([repo.fsck(), repo.run("doctor").exitCode]).toEqual(["", 0]);
});

test("a push that has diverged goes as a fork, which can diverge again, and stays deleted once deleted", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.json("undo");
  laptop.turn("Left", "true");
  desktop.turn("Right", "true");
  sync(team);
  const fork = sessionsOf(laptop).find((id) => id !== session) ?? "";
  laptop.turn("Up", "true", "-s", fork);
  desktop.turn("Down", "true");
  sync(team);
  sync(team);
  for (const repo of [laptop, desktop]) expect(allLines(repo)).toEqual(["Left", "One Right Down", "One Right Up"]);

  const left = sessionsOf(desktop).find((id) => prompts(desktop, id)[0] === "Left") ?? "";
  desktop.json("session", "delete", left, "--yes");
  expect(statuses(desktop, "fetch")).toContain("deleted");
  expect(sessionsOf(desktop)).toHaveLength(2);
});

test("labels, tags, notes and titles that were set apart are joined, and make no fork", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.json("label", "sown");
  laptop.json("session", "tag", "garden");
  laptop.json("session", "rename", "Earlier");
  desktop.json("session", "tag", "spring");
  desktop.json("session", "rename", "Later");
  desktop.turn("Two", "true");
  for (const [repo, stdin] of [
    [laptop, "Water"],
    [desktop, "Weed"],
  ] as const)
    repo.ok([BINARY, "session", "notes", "--file", "-"], { stdin });
  sync(team);
  for (const repo of [laptop, desktop]) {
    expect(repo.run("session", "notes").stdout).toMatch(/^Water\n\nWeed/);
    expect(repo.json("sessions").sessions).toMatchObject([{ id: session, title: "Later", tags: ["garden", "spring"] }]);
    expect(repo.json("timeline").turns).toMatchObject([{ label: "sown" }, { preview: "Two" }]);
    expect([...statuses(repo, "push"), ...statuses(repo, "fetch")]).toEqual(["up_to_date", "up_to_date"]);
  }
});

test("one number never stands for two secrets in a session", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  const token = (letter: string) => fakeToken().slice(0, -1) + letter;
  laptop.turn(`A ${token("a")}`, "true");
  sync(team);
  desktop.turn(`B ${token("b")}`, "true");
  sync(team);
  laptop.turn(`C ${token("c")} ${token("a")}`, "true");
  expect(prompts(laptop, session).slice(1)).toEqual(["A ‹secret:1›", "B ‹secret:2›", "C ‹secret:3› ‹secret:1›"]);
});

test("a deleted session does not come back under the id that its line got on the remote", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  team.start();
  desktop.turn("Right", "true");
  desktop.json("push");
  laptop.turn("Left", "true");
  laptop.json("push");
  laptop.json("session", "delete", "--yes");
  expect([statuses(laptop, "fetch"), allLines(laptop)]).toEqual([["deleted", "deleted"], []]);
  laptop.json("fetch", "--deleted");
  expect(allLines(laptop)).toEqual(["One Left", "One Right"]);
});
