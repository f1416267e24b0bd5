import { expect, test } from "bun:test";
import { call, type Step, say } from "../support/agents/model-server";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate, until } from "../support/scenarios/recording";
import { Opencode, shell, write } from "./opencode";
import * as waiting from "./waiting";

test("opencode: parallel calls are the turn's, and edits made while it asks are the user's", async () => {
  await using opencode = new Opencode();
  const { repo, model } = opencode;
  const permission = {
    bash: { "*": "allow", "echo made*": "ask", "touch *long.reached": "ask" },
    edit: { "*": "allow", "*ask.txt": "ask" },
  };
  repo.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission });
  const request = await opencode.serve();
  const { id } = await request("/session");
  const turn = async (text: string, ...steps: Step[]) => {
    model.script(text, ...steps);
    await request(`/session/${id}/message`, { parts: [{ type: "text", text }] });
    await until(() => !repo.json("status").running);
    await boardShows(repo, IDLE);
  };
  const answer = async (reply: string, meanwhile: () => void) => {
    let questions = [];
    while (questions.length === 0) questions = await Bun.sleep(50).then(() => request("/permission", {}, "GET"));
    await boardShows(repo, waitingFor("permission"));
    meanwhile();
    await request(`/permission/${questions[0].id}/reply`, { reply });
  };

  const writes = waiting.WRITTEN.flatMap((path) => write(path, "x\n"));
  await turn("All at once", writes, waiting.OVERLAPPING.flatMap(shell));
  waiting.expectParallelWorkUndone(repo);

  for (const reply of ["once", "reject"]) {
    waiting.prepare(repo);
    await Promise.all([
      turn(`Ask, ${reply}`, write("first.txt", "x\n"), shell(waiting.ASKED)),
      answer(reply, () => waiting.editByHand(repo)),
    ]);
    waiting.expectEditsToSurviveUndo(repo, reply === "once");
  }

  await Promise.all([
    turn("Overwrite", write("ask.txt", "agent\n")),
    answer("once", () => repo.write({ "ask.txt": "user\n" })),
  ]);
  expect([repo.json("undo").complete, repo.read("ask.txt")]).toEqual([true, "user\n"]);

  const long = gate(repo, "long");
  const options = ["Tea", "Coffee"].map((label) => ({ label, description: label }));
  const thinking = Promise.withResolvers<void>();
  const watched = turn(
    "Watched job",
    shell(long.command),
    call("question", { questions: [{ question: "Which drink?", header: "Drink", options }] }),
    () => thinking.promise.then(() => say("Done.")),
  );
  const wait = waitingFor("permission", { tool: "bash" });
  await expectWaitThenWork(repo, long, "bash", wait, () => answer("once", () => undefined));
  await boardShows(repo, waitingFor("answer", { subject: "Which drink?" }));
  const [question] = await request("/question", {}, "GET");
  await request(`/question/${question.id}/reply`, { answers: [["Tea"]] });
  await boardShows(repo, { state: "working" });
  thinking.resolve();
  await watched;
});
