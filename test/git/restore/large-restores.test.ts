import { describe, expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { lacksStrace, strace, traceOf } from "../../support/system/strace";

const MANY = (text: string) => `mkdir -p a b; for n in $(seq 80); do echo ${text} > a/$n; echo ${text} > b/$n; done`;

describe.skipIf(lacksStrace)("a restore", () => {
  test.each([
    ["its first batch", "a/1", "signal=KILL"],
    ["the middle of a batch that spans two folders", "b/2", "signal=KILL"],
    ["the middle of a batch that spans two folders", "b/2", "error=ENOSPC"],
  ])("of many files is taken back if it is cut short in %s (%s, %s)", (_, path, fault) => {
    using repo = sandbox();
    repo.sh(MANY("old"));
    const before = repo.state();
    repo.turn("Many", MANY("new"));
    const after = repo.state();
    repo.ok([...strace(repo, [], "/^rename"), BINARY, "undo"]);
    const renames = traceOf(repo);
    const nth = renames.findIndex((call) => call.includes(`/${path}"`)) + 1;
    repo.json("redo");

    expect(
      repo.exec([...strace(repo, [`/^rename:${fault}:when=${nth}`], "/^rename"), BINARY, "undo"]).exitCode,
    ).not.toBe(0);
    expect(traceOf(repo)[nth - 1]).toContain(".mendcode-restore.tmp");
    repo.json("doctor", "--fix");
    expect(repo.state()).toEqual(after);
    repo.json("undo");
    expect(repo.state()).toEqual(before);
  });

  test("of nested folders looks at each of them only a few times", () => {
    using repo = sandbox();
    const depth = 300;
    repo.turn("Deep", { [`${"d/".repeat(depth)}f`]: "deep\n" });
    repo.ok([...strace(repo, [], "/stat"), BINARY, "undo"]);
    expect(repo.state()).toEqual({});
    expect(traceOf(repo).filter((call) => call.includes("/project/d")).length).toBeWithin(depth, depth * 20);
  });
});
