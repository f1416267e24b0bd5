import { expect } from "bun:test";
import { call, say } from "../support/agents/gemini-model";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate, until } from "../support/scenarios/recording";
import { Gemini, shell, write } from "./gemini";
import { openScreen } from "./gemini-screen";
import {
  ASKED_COMMAND,
  answer,
  approveUntil,
  editWhileAsked,
  expectUndoToLeave,
  filesOf,
  PROJECT,
  watcherEnds,
} from "./questions";
import { screenTest } from "./screen-test";

screenTest(
  "Gemini CLI asks about parallel commands: edits made meanwhile survive undo, as do those beside a background command",
  async () => {
    await using gemini = new Gemini(PROJECT);
    const { repo } = gemini;
    using screen = openScreen(gemini, "default");
    const ended = () => until(() => repo.json("status").turns === 1, screen.text);

    await screen.type("Approved job", [...shell(ASKED_COMMAND), ...shell("sleep 1; touch second.txt")]);
    await screen.shows("Allow once");
    let files = await editWhileAsked(repo, "approved", PROJECT);
    await approveUntil(screen, () => repo.exists("made.txt"));
    await ended();
    expect(filesOf(repo)).toMatchObject({ "second.txt": "", "shared.txt": `${files["shared.txt"]}agent\n` });
    expectUndoToLeave(repo, files);

    await screen.type("Denied job", shell(ASKED_COMMAND));
    await screen.shows("Allow once");
    files = await editWhileAsked(repo, "denied", files);
    await boardShows(repo, waitingFor("permission", { subject: ASKED_COMMAND }));
    screen.press("Escape");
    await boardShows(repo, IDLE);
    await ended();
    expectUndoToLeave(repo, files);

    const server = gate(repo);
    const edit = async () => {
      await server.reached();
      repo.write({ "beside.txt": "mine\n" });
      return say("It is running.");
    };
    await screen.type(
      "Background job",
      call("run_shell_command", { command: server.command, is_background: true }),
      edit,
    );
    await screen.shows("Allow once");
    await approveUntil(screen, () => repo.exists(`${repo.base}/gate.reached`));
    await ended();
    expectUndoToLeave(repo, { ...files, "beside.txt": "mine\n" }, false);
    await watcherEnds(repo);

    const long = gate(repo, "long");
    const options = ["Tea", "Coffee"].map((label) => ({ label, description: label }));
    const question = { question: "Which drink?", header: "Drink", type: "choice", options };
    const thinking = Promise.withResolvers<void>();
    await screen.type(
      "Watched job",
      [...shell(long.command), ...shell("touch beside-long.txt")],
      call("ask_user", { questions: [question] }),
      () => thinking.promise.then(() => write("asked.txt", "x\n")),
    );
    await screen.shows("Allow once");
    await answer(screen);
    const wait = waitingFor("permission", { tool: "run_shell_command" });
    await expectWaitThenWork(repo, long, "run_shell_command", wait, () => screen.press("Enter"));
    await boardShows(repo, waitingFor("answer", { subject: "Which drink?" }));
    await answer(screen);
    await boardShows(repo, { state: "working" });
    thinking.resolve();
    await boardShows(repo, waitingFor("permission", { subject: "asked.txt" }));
    screen.kill();
    await boardShows(repo, IDLE);
  },
);
