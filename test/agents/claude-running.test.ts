import { expect, test } from "bun:test";
import { say } from "../support/agents/model-server";
import { follower } from "../support/scenarios/following";
import { Claude, shell } from "./claude";

test("Claude Code's turn can be read and followed while a command of it runs", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  await using text = follower(repo);
  const wait = shell("until [ -e ../go ]; do sleep 0.05; done; echo released");
  const { exited } = claude.start("Work slowly", claude.write("new.txt", "fresh\n"), wait, say("Finished."));
  try {
    await text.shows("[2] Bash until");
    expect(repo.run("show").stdout).toMatch(/\[1\] Write new\.txt[\s\S]*\+fresh[\s\S]*\[2\] Bash until.*\(running\)/);
    expect(repo.run("diff").stdout).toContain("+fresh");
  } finally {
    repo.write({ "../go": "" });
  }
  expect(await exited).toBe(0);
  await text.shows("End of turn 1");
  expect(text.text().match(/Work slowly$|Write new|\+fresh|Bash until|^ {2}released|Finished/gm)).toEqual([
    "Work slowly",
    "Write new",
    "+fresh",
    "Bash until",
    "  released",
    "Finished",
  ]);
});
