import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";

test.each([
  { delay: -1, isTheCalls: false },
  { delay: 1, isTheCalls: true },
  { delay: 2999, isTheCalls: true },
  { delay: 3001, isTheCalls: false },
])(
  "a file is rewritten $delay ms after the call that wrote it: $isTheCalls that the call did",
  ({ delay, isTheCalls }) => {
    using repo = sandbox({ "src/a.txt": "old\n" });
    // A file's ctime cannot be set, but it survives a move of its folder. So the formatter's version is written first,
    // the clock is set back from its ctime, and its folder is swapped in after the call.
    repo.write({ "formatted/a.txt": "formatted\n" });
    const formattedAt = Math.round(statSync(`${repo.root}/formatted/a.txt`).ctimeMs);
    repo.env.MENDCODE_TEST_TIME = String(formattedAt - delay);
    const agent = new HookSession(repo);
    agent.prompt("Write");
    agent.write({ "src/a.txt": "written\n" });
    repo.sh("rm -r src; mv formatted src");
    // However late the next hook comes, it is the time of the write that counts.
    repo.env.MENDCODE_TEST_TIME = String(formattedAt + 60_000);
    agent.stop();

    if (isTheCalls) repo.json("undo");
    else
      expect(repo.refusal("undo")).toMatchObject({ code: "conflict", message: expect.stringContaining("src/a.txt") });
    expect(repo.read("src/a.txt")).toBe(isTheCalls ? "old\n" : "formatted\n");
  },
);
