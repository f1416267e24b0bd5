import { expect, test } from "bun:test";
import { call, say, USAGE } from "../support/agents/model-server";
import { boardShows, IDLE, waitingFor } from "../support/scenarios/board";
import { Copilot, delegate, shell } from "./copilot";
import { ASKED_COMMAND, answer, editWhileAsked, expectUndoToLeave, filesOf, PROJECT } from "./questions";
import { screenTest } from "./screen-test";

const PER_REPLY = USAGE.input + USAGE.output + USAGE.cacheRead + USAGE.cacheWrite;

test("Copilot CLI runs five sets of our hooks, and its turn and sub-agent are recorded once", async () => {
  await using copilot = new Copilot();
  const { repo, model } = copilot;
  for (const agent of ["claude", "vscode"]) repo.json("init", "--agent", agent);
  for (const agent of ["copilot", "vscode"]) repo.json("init", "--global", "--agent", agent);
  repo.json("init", "--mcp", "--agent", "copilot");
  model.script("Do a part", shell("touch part.txt"), say("Part done."));
  const append = shell("echo more >> greet.txt");
  await copilot.ask("Share it", append, append, delegate("Do a part"), call("mendcode-list_sessions", {}));

  expect(repo.json("sessions").sessions).toMatchObject([{ turns: 1 }]);
  expect(repo.json("show")).toMatchObject({ agent: "copilot", prompt: "Share it", outcome: "completed" });
  expect(repo.json("show").items.findLast(({ tool }) => tool).text).toContain('"access":"own"');
  const subAgents = { recorded: 1, unrecorded: 0, tokens: 2 * PER_REPLY };
  expect(repo.json("session", "stats")).toMatchObject({ tokens: 7 * PER_REPLY, toolCalls: 5, subAgents });
  // Two equal commands are two calls.
  repo.json("undo", "--part", "2");
  expect([repo.read("greet.txt"), repo.exists("part.txt")]).toEqual(["hello\nmore\n", false]);
  expect(repo.json("status").faults).toEqual([]);
});

test("Claude Code's hooks alone record Copilot CLI under its own name, and none run in an untrusted folder", async () => {
  await using copilot = new Copilot();
  const { repo } = copilot;
  const state = () => repo.json("status").agents.find(({ agent }) => agent === "copilot").state;
  copilot.trust();
  await copilot.ask("Unseen");
  expect([state(), repo.json("sessions").sessions]).toEqual(["needs_approval", []]);

  copilot.trust(repo.root);
  repo.json("init", "--remove", "--agent", "copilot");
  repo.json("init", "--agent", "claude");
  await copilot.ask("Add it", shell("touch new.txt"), say("Added."));
  expect(repo.json("show")).toMatchObject({ agent: "copilot", items: [{ text: "Add it" }, {}, { text: "Added." }] });
  expect([repo.json("undo").files.removed, repo.json("status").faults]).toEqual([["new.txt"], []]);
});

screenTest(
  "on Copilot CLI's screen, edits during a question stay the user's, and undone turns are forgotten",
  async () => {
    await using copilot = new Copilot(PROJECT);
    const { repo, model } = copilot;
    using screen = copilot.openScreen();
    const outcomes = () => repo.json("timeline").turns.map(({ outcome }) => outcome);

    await screen.type("Kept job", { status: 400, message: "Scripted refusal" });
    await screen.shows("Scripted refusal");
    await boardShows(repo, IDLE);

    await screen.type("Denied job", shell(ASKED_COMMAND));
    await screen.shows("Do you want to run");
    await boardShows(repo, waitingFor("permission", { tool: "bash", subject: ASKED_COMMAND }));
    repo.write({ "mine.txt": "mine\n" });
    screen.press("Escape");
    await boardShows(repo, IDLE);
    expectUndoToLeave(repo, { ...PROJECT, "mine.txt": "mine\n" });

    await screen.type("Approved job", shell(ASKED_COMMAND));
    await screen.shows("Do you want to run");
    const files = await editWhileAsked(repo, "approved", { ...PROJECT, "mine.txt": "mine\n" });
    await answer(screen);
    await screen.shows("Done.");
    await boardShows(repo, IDLE);
    expect(outcomes()).toEqual(["failed", "interrupted", "completed"]);

    await screen.type("mend undo");
    await screen.shows(/\/resume [\w-]{36}/);
    expect(filesOf(repo)).toEqual(files);
    await screen.enter(/\/resume [\w-]{36}/.exec(screen.text())[0]);
    await screen.waitFor(() => !screen.text().includes("Approved job"));
    await screen.type("Next job", say("Went on."));
    await screen.shows("Went on.");
    const sent = JSON.stringify(model.requests.at(-1).messages);
    expect(sent).toMatch(/Kept job.*Next job/);
    expect(sent).not.toMatch(/Denied job|Approved job/);
    expect([repo.json("sessions").sessions.length, repo.json("status").faults]).toEqual([1, []]);
  },
);
