import { expect } from "bun:test";
import { say } from "../support/agents/gemini-model";
import { gate, spoken } from "../support/scenarios/recording";
import { Gemini, shell, write } from "./gemini";
import { openScreen } from "./gemini-screen";
import { screenTest } from "./screen-test";

screenTest("on the screen: /undo, Esc, an API error, a shell command, /rewind and /clear", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  using screen = openScreen(gemini);
  const { recorded } = screen;

  await screen.type("First job", write("a.txt", "a\n"), say("First reply"));
  await recorded("First job");
  await screen.type("Second job", write("b.txt", "b\n"), say("Second reply"));
  await recorded("Second job");
  const asked = model.requests.length;
  await screen.type("/undo");
  await screen.shows("The model still remembers");
  expect([repo.exists("b.txt"), model.requests.length]).toEqual([false, asked]);

  screen.press("!");
  await screen.shows("Type your shell");
  await screen.type("echo mine$((1+1))");
  await screen.shows("mine2");
  await screen.shows("Type your shell");
  screen.press("!");
  await screen.shows("Type your message");
  await screen.type("Third job", say("Third reply"));
  await recorded("Third job");
  expect(model.seen).toMatch(/Third job.*was taken back.*b\.txt/);
  expect(spoken(repo, "2")).toContain("user_message: echo mine$((1+1))");
  expect(spoken(repo, "3")).toEqual(["user_message: Third job", "agent_message: Third reply"]);

  const slow = gate(repo);
  await screen.type("Slow job", write("c.txt", "c\n"), shell(slow.command));
  await slow.reached();
  expect(repo.refusal("undo").code).toBe("busy");
  screen.press("Escape");
  await recorded("Slow job");
  expect(repo.json("show").outcome).toBe("interrupted");
  expect(repo.json("undo").files.removed).toEqual(["c.txt"]);

  await screen.type("Doomed job", { status: 400, message: "Not today" });
  await recorded("Doomed job");
  expect(repo.json("show").outcome).toBe("failed");

  await screen.type("Regretted job", say("Regretted reply"));
  await recorded("Regretted job");
  await screen.type("/rewind");
  await screen.shows("Stay at current position");
  screen.press("Up");
  await screen.shows("● Regretted job");
  screen.press("Enter");
  await screen.shows("Rewind conversation");
  screen.press("Enter");
  await screen.waitFor(() => gemini.logs().some((log) => /Regretted reply.*\$rewindTo/s.test(repo.read(log))));
  const resumption = repo.json("resume");

  screen.press("C-u");
  await screen.type("/clear");
  // The new log comes before the screen is drawn again, and what is typed in between is lost.
  await screen.waitFor(() => gemini.logs().length > 2 && !screen.text().includes("First reply"));
  await screen.type("Fresh job");
  await screen.waitFor(() => repo.json("sessions").sessions.length === 2);
  await recorded("Fresh job");

  await gemini.run(resumption, "Last job");
  expect(model.seen).toMatch(/First reply.*Third reply.*Last job/);
  expect(model.seen).not.toMatch(/Second|Slow|Regretted/);
});

screenTest("/resume loads what /undo has rebuilt, and /compress is a notice on its turn", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  using screen = openScreen(gemini);
  await screen.type("First job", say("First reply"));
  await screen.recorded("First job");
  await screen.type("Second job", write("b.txt", "b\n"));
  await screen.recorded("Second job");
  await screen.type("mend undo");
  await screen.shows("/resume, and pick");
  const tag = /pick "(.*)"/.exec(screen.text())?.[1];

  await screen.type("/resume");
  await screen.shows("(current)");
  screen.press("Down");
  await screen.waitFor(() => new RegExp(`❯.*First job \\(${tag}\\)`).test(screen.text()));
  screen.press("Enter");
  model.promptTokens = 50_000;
  await screen.type("Third job", say("Third reply"));
  await screen.recorded("Third job");
  expect(model.seen).toMatch(/First reply.*Third job/);
  expect(model.seen).not.toMatch(/Second|hook_context/);

  await screen.type("/compress");
  await screen.shows("compressed from");
  await screen.type("Fourth job");
  await screen.recorded("Fourth job");
  expect(spoken(repo, "3")).toEqual([
    "user_message: Third job",
    "agent_message: Third reply",
    "notice: Conversation compacted",
  ]);
  expect(spoken(repo, "4")).toEqual(["user_message: Fourth job", "agent_message: Done."]);
  expect(repo.json("sessions").sessions).toHaveLength(1);
});
