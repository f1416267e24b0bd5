import { expect, test } from "bun:test";
import { gate, spoken, until } from "../support/recording";
import { lacks } from "../support/tools";
import { API_KEY, Claude, COMMAND, shell } from "./claude";
import { call, type Step, say } from "./model-server";

/** Claude Code's interactive screen, in a tmux server of its own. */
async function openScreen({ repo, env, model }: Claude) {
  const tmux = (...args: string[]) =>
    repo.exec(["tmux", "-u", "-S", `${repo.base}/tmux`, "-f", "/dev/null", ...args], { env }).stdout;
  const screen = () => tmux("capture-pane", "-p");
  const shows = (text: string) =>
    until(
      () => screen().includes(text),
      () => `"${text}" in\n${screen()}`,
    );
  const answered = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [API_KEY], rejected: [] },
    projects: { [repo.root]: { hasTrustDialogAccepted: true } },
  };
  repo.write({ [`${env.CLAUDE_CONFIG_DIR}/.claude.json`]: JSON.stringify(answered) });
  const pid = Number(tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "160", "-y", "60", ...COMMAND));
  return {
    shows,
    press: (key: string) => tmux("send-keys", key),
    async type(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      await shows("accept edits");
      tmux("send-keys", "-l", prompt);
      await shows(prompt);
      tmux("send-keys", "Enter");
    },
    [Symbol.dispose]() {
      if (pid > 0 && tmux("list-panes")) process.kill(pid, "SIGKILL");
      tmux("kill-server");
    },
  };
}

test.skipIf(lacks("tmux"))("on the interactive screen a reply is recorded once, and Esc ends a turn", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const recorded = (turns: number) => until(() => repo.json("status").turns === turns);
  using screen = await openScreen(claude);

  await screen.type("Write a file", claude.write("one.txt", "1\n"), say("The first is written."));
  await recorded(1);
  const afterFirst = repo.state();

  const slow = gate(repo);
  await screen.type("Take long", claude.write("two.txt", "2\n"), shell(slow.command));
  await slow.reached();
  expect(repo.refusal("undo").code).toBe("busy");
  screen.press("Escape");
  await recorded(2);
  expect(repo.json("show").outcome).toBe("interrupted");
  repo.json("undo");
  expect(repo.state()).toEqual(afterFirst);

  await screen.type("Only talk", say("Just words."));
  await recorded(2);
  expect(spoken(repo, "1")).toEqual([
    "user_message: Write a file",
    "tool: Write",
    "agent_message: The first is written.",
  ]);
  expect(spoken(repo, "3")).toEqual(["user_message: Only talk", "agent_message: Just words."]);
  expect(repo.json("status").faults).toEqual([]);
});

test.skipIf(lacks("tmux"))("Esc while the model is silent ends the turn too", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  using screen = await openScreen(claude);
  let isAsked = false;
  await screen.type("Think for ever", () => {
    isAsked = true;
    return new Promise(() => {});
  });
  await until(() => isAsked);
  screen.press("Escape");

  await until(() => repo.json("status").running === null);
  expect(repo.json("show")).toMatchObject({ prompt: "Think for ever", outcome: "interrupted" });
});

test.skipIf(lacks("tmux"))("a turn is busy while it waits for a permission or for a background sub-agent", async () => {
  await using claude = new Claude();
  const { repo, model } = claude;
  using screen = await openScreen(claude);
  await screen.type("Write outside", claude.write("../outside.txt", "far\n"));
  await screen.shows("Do you want to");
  expect(repo.refusal("undo").code).toBe("busy");
  screen.press("Escape");
  await until(() => repo.json("status").running === null);

  const thought = Promise.withResolvers<void>();
  model.script("Do the side job", () => thought.promise.then(() => claude.write("late.txt", "late\n")));
  model.script("<task-notification>", say("The side job is done."));
  const task = { description: "Side job", prompt: "Do the side job", run_in_background: true };
  await screen.type("Delegate", call("Agent", task), say("It is under way."));
  await screen.shows("Waiting for 1 background agent");
  expect(repo.refusal("undo").code).toBe("busy");
  thought.resolve();
  await screen.shows("The side job is done.");
  await until(() => repo.json("status").running === null);
  expect(repo.json("undo")).toMatchObject({ prompt: "Delegate", files: { removed: ["late.txt"] } });
});

test.skipIf(lacks("tmux"))(
  "a prompt typed during a turn joins it, or gets a turn of its own if it comes late",
  async () => {
    await using claude = new Claude();
    const { repo } = claude;
    using screen = await openScreen(claude);
    const slow = gate(repo);
    const isReplying = Promise.withResolvers<void>();
    const reply = Promise.withResolvers<void>();
    await screen.type("Take long", shell(slow.command));
    await slow.reached();
    await screen.type("Change course", claude.write("one.txt", "1\n"), async () => {
      isReplying.resolve();
      await reply.promise;
      return say("Changed.");
    });
    await screen.shows("queued");
    slow.open();
    await isReplying.promise;
    await screen.type("One more thing", claude.write("two.txt", "2\n"), say("All done."));
    await screen.shows("queued");
    reply.resolve();
    await screen.shows("All done.");
    await until(() => repo.json("status").running === null);

    expect(spoken(repo, "1")).toEqual([
      ...["user_message: Take long", "tool: Bash"],
      ...["user_message: Change course", "tool: Write", "agent_message: Changed."],
    ]);
    expect(spoken(repo, "2")).toEqual(["user_message: One more thing", "tool: Write", "agent_message: All done."]);
    expect(repo.json("undo")).toMatchObject({ prompt: "One more thing", files: { removed: ["two.txt"] } });
  },
);
