import { expect, test } from "bun:test";
import { call } from "../support/agents/model-server";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate } from "../support/scenarios/recording";
import { Pi, shell, write } from "./pi";
import * as waiting from "./waiting";

/** pi asks nothing by itself. A user who wants to be asked installs an extension like this. */
const GATE = `import { writeFileSync } from "node:fs";
export default (pi) => {
  pi.on("tool_call", async ({ input }, ctx) => {
    if (/ask/.test(input.command ?? input.path) && !(await ctx.ui.confirm("Run it?", ""))) return { block: true };
    if (!/held/.test(input.command)) return;
    writeFileSync("meanwhile.txt", "x");
    await new Promise((resolve) => setTimeout(resolve, 1500));
  });
  pi.registerTool({
    name: "halfway",
    description: "Writes, and then asks",
    parameters: { type: "object", properties: {} },
    async execute(_id, _input, _signal, _onUpdate, ctx) {
      writeFileSync("halfway.txt", "x");
      await ctx.ui.confirm("Go on?", "");
      return { content: [] };
    },
  });
};`;

/** The same each time, since the note on an undone turn quotes its prompt, and that would choose its script. */
const PROMPT = "Do the work";

test("pi: parallel calls are the turn's, and edits made while it asks are the user's", async () => {
  await using pi = new Pi();
  const { repo } = pi;
  repo.write({ [`${pi.folder}/extensions/gate.js`]: GATE });
  const running = pi.start();

  const writes = waiting.WRITTEN.flatMap((path) => write(path, "x\n"));
  await running.ask(PROMPT, writes, waiting.OVERLAPPING.flatMap(shell));
  waiting.expectParallelWorkUndone(repo);

  for (const isApproved of [true, false]) {
    waiting.prepare(repo);
    const answered = running.answer(isApproved, () => waiting.editByHand(repo));
    await running.ask(PROMPT, [...write("first.txt", "x\n"), ...shell(waiting.ASKED)]);
    await answered;
    waiting.expectEditsToSurviveUndo(repo, isApproved);
  }

  const overwritten = running.answer(true, () => repo.write({ "ask.txt": "user\n" }));
  await running.ask(PROMPT, write("ask.txt", "agent\n"));
  await overwritten;
  expect([repo.json("undo").complete, repo.read("ask.txt")]).toEqual([true, "user\n"]);

  // No dialog opens, so only the command's duration shows that it had not begun.
  await running.ask(PROMPT, shell("sleep 1; touch held.txt"));
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["held.txt"] } });

  const halfway = running.answer(false, () => undefined);
  await running.ask(PROMPT, call("halfway", {}));
  await halfway;
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["halfway.txt"] } });

  const long = gate(repo, "long");
  const approval = Promise.withResolvers<void>();
  const answered = running.answer(true, () => approval.promise);
  const watched = running.ask(PROMPT, shell(`${long.command} # ask`));
  await expectWaitThenWork(repo, long, "bash", waitingFor("answer", { subject: "Run it?" }), approval.resolve);
  await Promise.all([answered, watched]);
  await boardShows(repo, IDLE);
});
