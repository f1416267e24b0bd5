import { expect } from "bun:test";
import { say } from "../support/agents/model-server";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { Opencode, write } from "./opencode";
import { screenTest } from "./screen-test";

screenTest("opencode's screen opens a rebuilt conversation, and answers our commands", async () => {
  await using opencode = new Opencode();
  const { repo, model } = opencode;
  await opencode.run({}, "Write the first", write("one.txt", "1\n"), say("The first is written."));
  repo.write({ [`${repo.home}/.local/share/opencode`]: null });
  using screen = startScreen(repo, ["env", ...repo.json("resume").argv], 110, 50);
  await screen.shows("The first is written.");

  model.script("Write the second", write("two.txt", "2\n"), say("The second is written."));
  await screen.enter("Write the second");
  await screen.shows("The second is written.");
  await until(() => repo.json("status").turns === 2 && !repo.json("status").running);
  await screen.enter("mend undo");
  await screen.shows("forgets turn 2");
  await until(() => !screen.text().includes("The second is written."));
  expect([repo.exists("one.txt"), repo.exists("two.txt")]).toEqual([true, false]);
  expect(repo.json("status")).toMatchObject({ turns: 1, faults: [] });

  await screen.enter("mend redo");
  await screen.shows("The model no longer has turn 2");
  expect(repo.exists("two.txt")).toBe(true);
});
