import { expect } from "bun:test";
import { call, say } from "../support/agents/gemini-model";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../support/scenarios/board";
import { gate } from "../support/scenarios/recording";
import { Cline, shell, write } from "./cline";
import { openScreen } from "./cline-screen";
import { approveUntil } from "./questions";
import { screenTest } from "./screen-test";
import { ASKED, editByHand, expectEditsToSurviveUndo, prepare } from "./waiting";

screenTest("Cline asks before its calls: the board shows it, and edits made meanwhile survive undo", async () => {
  await using cline = new Cline();
  const { repo } = cline;
  using screen = openScreen(cline, "--auto-approve", "false");

  for (const key of ["y", "n"]) {
    prepare(repo);
    await screen.type(`Job ${key}`, [...write(`${repo.root}/first.txt`, "first\n"), ...shell(ASKED)]);
    await boardShows(repo, waitingFor("permission", { tool: "editor" }));
    // Cline asks about the second call before it starts the first.
    editByHand(repo);
    // An edit in the last second before an approval would count as the call's.
    await Bun.sleep(1500);
    screen.press("y");
    await boardShows(repo, waitingFor("permission", { subject: ASKED }));
    screen.press(key);
    await screen.recorded(`Job ${key}`);
    expectEditsToSurviveUndo(repo, key === "y");
  }

  const command = gate(repo);
  await screen.type(
    "Slow job",
    shell(command.command),
    call("ask_question", { question: "Which?", options: ["A", "B"] }),
  );
  await expectWaitThenWork(repo, command, "run_commands", waitingFor("permission"), () => screen.press("y"));
  await boardShows(repo, waitingFor("answer", { subject: "Which?" }));
  await approveUntil(screen, () => repo.json("status").turns === 1);
  await boardShows(repo, IDLE);
  expect(repo.json("status").faults).toEqual([]);
});

screenTest("in Cline's hub: Esc, undo at the prompt, /history, and Cline's own checkpoints", async () => {
  await using cline = new Cline();
  const { repo } = cline;
  // The hub keeps the variables of whatever has started it.
  const leftOver = { MENDCODE_RECORDING: repo.root, CLINE_SESSION_BACKEND_MODE: undefined };
  repo.ok(["cline", "hub", "start"], { env: leftOver });
  using screen = openScreen(cline);
  repo.write({ "greet.txt": "mine\n" });

  await screen.type("First job", shell("echo $PPID > one.txt"), say("One."));
  await screen.recorded("First job");
  expect(Number(repo.read("one.txt"))).toBe(cline.hub());

  const command = gate(repo);
  await screen.type("Second job", shell(`touch two.txt; ${command.command}`));
  await command.reached();
  screen.press("Escape");
  await screen.recorded("Second job");
  expect(repo.json("show", "2")).toMatchObject({ outcome: "interrupted" });
  expect(repo.git("for-each-ref", "refs/cline/checkpoints")).not.toBe("");

  await screen.type("mend timeline");
  await screen.shows(/2 .*Second job/);
  await screen.type("/mend undo");
  await screen.shows("/history, and pick");
  expect([repo.exists("one.txt"), repo.exists("two.txt"), repo.read("greet.txt")]).toEqual([true, false, "mine\n"]);
  const label = /pick "(.*)"/.exec(screen.text())?.[1];
  await screen.type("/history");
  await screen.shows(new RegExp(`❯ First job \\(${label}\\)`));
  screen.press("Enter");
  await screen.waitFor(() => !screen.text().includes("Second job"));
  await screen.type("Third job", say("Three."));
  await screen.recorded("Third job");
  expect(cline.model.seen).toMatch(/First job.*One\..*Third job/);
  expect(cline.model.seen).not.toMatch(/Second job|timeline/);
  expect(repo.json("sessions").sessions).toHaveLength(1);
  expect(repo.json("status").faults).toEqual([]);
});
