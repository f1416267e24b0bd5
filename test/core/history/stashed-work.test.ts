import { describe, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { lines } from "../../support/scenarios/history";
import { setLine } from "../../support/scenarios/merging";

const EDIT = `${setLine(5, "turn")}; echo turn > new`;
const STASH = "git stash -uq";
const POP = "git stash pop -q";

/** The user has uncommitted work of their own, in the turn's file and beside it. */
function withOwnWork() {
  const repo = sandbox({ f: lines() });
  repo.sh(`git checkout -qb theirs; ${setLine(20, "colleague")}; git commit -qam Theirs; git checkout -q main`);
  repo.sh(`${setLine(40, "mine")}; echo mine > mine`);
  return repo;
}

function turns(repo, ...calls) {
  const agent = new HookSession(repo);
  for (const commands of calls) {
    agent.prompt("Work");
    for (const command of commands) agent.shell(command);
    agent.stop();
  }
}

describe.each([
  ["in one call", [`${EDIT}; ${STASH}`]],
  ["call by call", [EDIT, STASH]],
])("when a turn edits and stashes %s", (_, calls) => {
  test.each(["pop", "apply"])("and the next runs `stash %s`, undoing both takes out the turn's edit alone", (verb) => {
    using repo = withOwnWork();
    const before = repo.state();
    turns(repo, calls, [`git stash ${verb} -q`]);
    const after = repo.state();
    expect(repo.json("undo", "1").complete).toBe(true);
    expect(repo.state()).toEqual(before);
    repo.json("redo");
    expect(repo.state()).toEqual(after);
  });

  test("and the next pulls and pops, the colleague's line stays", () => {
    using repo = withOwnWork();
    turns(repo, calls, [`git pull -q . theirs; ${POP}`]);
    expect(repo.json("undo", "1", "--merge").complete).toBe(true);
    expect([repo.read("f"), repo.exists("new")]).toEqual([lines({ 20: "colleague", 40: "mine" }), false]);
  });

  test("undoing only the turn that popped leaves the work, and undoing the first then says so", () => {
    using repo = withOwnWork();
    turns(repo, calls, [POP]);
    const after = repo.state();
    expect(repo.json("undo").complete).toBe(true);
    expect(repo.json("undo")).toMatchObject({
      complete: false,
      notes: [expect.stringContaining("changes to f, new.")],
    });
    expect(repo.state()).toEqual(after);
  });

  test("and the user pops, undo and revert say what stays", () => {
    using repo = withOwnWork();
    turns(repo, [...calls, "echo other > other"]);
    repo.sh(`${POP}; ${setLine(30, "later")}`);
    const notes = ["Turn 1 stashed its changes to f, new. They have come back since, and stay."];
    expect(repo.json("revert", "1", "--dry-run")).toMatchObject({ complete: false, notes });
    expect(repo.json("revert", "1", "--dry-run", "--", "other").complete).toBe(true);
    expect(repo.json("undo")).toMatchObject({ complete: false, notes });
  });

  test("and nobody pops, undo brings back the user's work and is complete", () => {
    using repo = withOwnWork();
    const before = repo.state();
    turns(repo, calls);
    expect(repo.json("undo").complete).toBe(true);
    expect(repo.state()).toEqual(before);
  });
});

test("what the user edits and stashes between a turn's calls is not undone with the turn that pops it", () => {
  using repo = withOwnWork();
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.shell("true");
  repo.sh(`${setLine(5, "mine too")}; ${STASH}`);
  agent.shell("echo turn > new");
  agent.stop();
  agent.prompt("Pop");
  agent.shell(POP);
  agent.stop();
  expect(repo.json("undo", "1").complete).toBe(true);
  expect([repo.read("f"), repo.exists("mine"), repo.exists("new")]).toEqual([
    lines({ 5: "mine too", 40: "mine" }),
    true,
    false,
  ]);
});
