import { expect } from "bun:test";
import { call, say } from "../support/agents/model-server";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate, until } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";
import { openScreen } from "./claude-screen";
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

screenTest("Claude Code asks: edits made meanwhile survive undo, as do those beside a background command", async () => {
  await using claude = new Claude(PROJECT);
  const { repo } = claude;
  using screen = await openScreen(claude, "default");
  const ended = () => until(() => repo.json("status").turns === 1, screen.text);
  const asks = (about: string) => screen.shows(new RegExp(`${about}[^]*Do you want`));

  await screen.type("Approved job", [...shell(ASKED_COMMAND), ...claude.write("second.txt", "2\n")]);
  await asks("made.txt");
  let files = await editWhileAsked(repo, "approved", PROJECT);
  screen.press("Enter");
  await screen.shows("create second.txt");
  await approveUntil(screen, () => repo.exists("second.txt"));
  await ended();
  expect(filesOf(repo)).toMatchObject({ "made.txt": "agent\n", "shared.txt": `${files["shared.txt"]}agent\n` });
  expectUndoToLeave(repo, files);

  await screen.type("Denied job", shell(`${ASKED_COMMAND}; touch denied`));
  await asks("touch denied");
  files = await editWhileAsked(repo, "denied", files);
  await boardShows(repo, waitingFor("permission"));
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
  await screen.type("Background job", call("Bash", { command: server.command, run_in_background: true }), edit);
  await asks("gate.reached");
  await approveUntil(screen, () => repo.exists(`${repo.base}/gate.reached`));
  await ended();
  expectUndoToLeave(repo, { ...files, "beside.txt": "mine\n" }, false);
  await watcherEnds(repo);

  const long = gate(repo, "long");
  const options = ["Tea", "Coffee"].map((label) => ({ label, description: label }));
  const question = { question: "Which drink?", header: "Drink", multiSelect: false, options };
  const outside = `${repo.base}/outside.txt`;
  repo.write({ [outside]: "x\n" });
  const plan = () => {
    const [file] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(claude.sent());
    repo.write({ [file]: "The plan.\n" });
    return call("ExitPlanMode", {});
  };
  await screen.type(
    "Watched job",
    shell(long.command),
    call("AskUserQuestion", { questions: [question] }),
    call("Read", { file_path: outside }),
    call("EnterPlanMode", {}),
    plan,
  );
  const wait = waitingFor("permission", { tool: "Bash" });
  await expectWaitThenWork(repo, long, "Bash", wait, () => screen.press("Enter"));
  for (const next of [
    waitingFor("answer", { subject: "Which drink?" }),
    waitingFor("permission", { tool: "Read", subject: outside }),
  ]) {
    await boardShows(repo, next);
    await answer(screen);
  }
  await boardShows(repo, waitingFor("plan"));
  screen.kill();
  await boardShows(repo, IDLE);
});
