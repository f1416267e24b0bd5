import { describe, expect, test } from "bun:test";
import { call, engineSite, say } from "../../support/agents/engine";
import { openChat } from "../../support/scenarios/chat";
import { liveNumbers } from "../../support/scenarios/history";
import { gate, until } from "../../support/scenarios/recording";
import { lacks } from "../../support/system/tools";

const write = (path: string) => call("write", { path, content: "new\n" });

test("without a terminal, the chat's flags alone point to `send`", () => {
  using site = engineSite();
  for (const words of [["chat"], ["--continue"], ["--prompt", "undo"], ["--agent=builtin"]])
    expect(site.repo.run(...words)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("`mendcode send`") });
});

describe.skipIf(lacks("tmux"))("on a terminal", () => {
  test("a turn is approved and rendered, and /undo gives its prompt back for editing", async () => {
    using site = engineSite();
    const { repo, model } = site;
    model.script("Plant", write("b.txt"), write("c.txt"), say("# Done\n\n- **two** \x1b]0;x\x07files"));
    using chat = await openChat(repo, ["chat"]);

    chat.write("Plant");
    chat.press("M-Enter");
    chat.paste("\tbeans\n/undo");
    chat.press("Enter");
    await chat.shows("Allow this?");
    expect(repo.exists("b.txt")).toBe(false);
    chat.press("a", "Enter");
    await chat.ended(1);
    expect(chat.text()).toContain("• two \\u001b]0;x\\u0007files");
    expect([repo.json("show").prompt, repo.read("c.txt")]).toEqual(["Plant\n\tbeans\n/undo", "new\n"]);

    await chat.enter("/undo");
    await chat.hasInput("Plant\n      beans\n  /undo");
    expect(repo.exists("b.txt")).toBe(false);
    chat.press("C-w", "C-w");
    await chat.enter("peas");
    await chat.ended(2);
    expect(model.lastHistory).toEqual([expect.stringMatching(/^user: .*Plant\n\tpeas$/s)]);
    chat.press("Up", "Up");
    await chat.hasInput("Plant\n      peas");
    chat.press("Up");
    await chat.hasInput("/undo");
    await chat.leave();
    expect(repo.json("sessions").sessions[0].draft).toBeUndefined();
  });

  test("a reply shows as it streams, Tab queues, and Esc cancels and holds the queue", async () => {
    using site = engineSite();
    const { repo, model } = site;
    model.script("Think long", { cut: say("So **far** so good"), stalls: true });
    using chat = await openChat(repo, ["--prompt", "Think long"]);

    await chat.shows("So far so good");
    chat.write("Then this");
    chat.press("Tab");
    await chat.shows("queued 1: Then this");
    await chat.enter("/queue");
    await chat.shows(/after-response +Then this[\s\S]*Esc cancels/);
    chat.press("Escape");
    await chat.shows("The queue is held with 1 prompt");
    expect(repo.json("timeline").turns).toMatchObject([{ outcome: "cancelled" }]);
    await chat.enter("/queue send");
    await chat.ended(2);
    expect(chat.text()).toContain("› Then this");
    await chat.enter("/export -o ~/out.md");
    await until(() => repo.exists("../home/out.md"));
  });

  test("a prompt that is typed during a call joins the turn, and its letters answer no question", async () => {
    using site = engineSite();
    const { repo, model } = site;
    const slow = gate(repo);
    model.script("Work", [...call("shell", { command: slow.command })]);
    model.script("Also this", write("b.txt"));
    using chat = await openChat(repo, ["chat", "--prompt", "Work", "--allow", "command"]);

    await slow.reached();
    await chat.enter("Also this");
    await chat.shows("queued 1");
    slow.open();
    await chat.shows("Allow this?");
    chat.write("any why");
    await chat.hasInput("any why");
    chat.press("C-n");
    await chat.ended(1);
    expect([liveNumbers(repo), repo.exists("b.txt")]).toEqual([[1], false]);
  });

  test("nothing typed leaves no session, and an unsent input is the draft, even when the terminal closes", async () => {
    using site = engineSite();
    const { repo } = site;
    const drafts = () => repo.json("sessions").sessions.map(({ draft }) => draft);
    await (await openChat(repo, ["chat", "--initial-message", "Only offered"])).leave();
    expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");

    using first = await openChat(repo, ["chat", "--initial-message", "Half"]);
    first.write(" a thought");
    await first.leave();
    expect(drafts()).toEqual(["Half a thought"]);

    using second = await openChat(repo, ["--continue"]);
    second.write(", and more");
    await second.hasInput("Half a thought, and more");
    second.tmux("kill-server");
    await until(() => drafts()[0] === "Half a thought, and more");

    using aside = await openChat(repo, ["--continue"]);
    aside.press("C-u");
    await aside.enter("Something else first");
    await aside.ended(1);
    await aside.enter("/undo");
    await aside.hasInput("Something else first");
    await aside.leave();

    using third = await openChat(repo, ["--continue"]);
    third.press("Enter");
    await third.ended(2);
    expect([drafts(), repo.json("show").prompt]).toEqual([[undefined], "Half a thought, and more"]);
  });

  test("a parked draft keeps its place and its attachment, and a prompt that looks like a command stays a prompt", async () => {
    using site = engineSite();
    const { repo, model } = site;
    const { session } = await site.send("/commit", say("As you wish."));
    repo.write({ "../plan.md": "secret plan" });
    repo.json("send", "--park", "Precious", "--attach", "../plan.md");
    const drafts = () =>
      repo
        .json("sessions")
        .sessions.map(({ draft }) => draft)
        .sort();

    using chat = await openChat(repo, ["--continue"]);
    await chat.shows("attached: plan.md");
    chat.press("C-u", "Up", "Up");
    await chat.hasInput("//commit");
    chat.press("Enter");
    await chat.ended(2);
    expect(model.lastHistory.at(-1)).toBe("user: /commit");
    chat.write("/tmp is full");
    await chat.leave();
    expect(drafts()).toEqual(["/tmp is full", "Precious"]);

    using again = await openChat(repo, ["chat", "-s", session]);
    again.press("C-u", "Up", "Enter");
    await again.ended(3);
    expect(model.lastHistory.slice(-2).join()).toContain("secret plan");
    expect(drafts()).toEqual(["/tmp is full", undefined]);
  });

  test("`resume` opens the chat, which follows a handoff, and --fork makes its fork only when used", async () => {
    using site = engineSite();
    const { repo, model } = site;
    const { session } = await site.send("First", say("One it is."));
    await (await openChat(repo, ["--fork"])).leave();
    expect(repo.json("sessions").sessions).toHaveLength(1);

    using forked = await openChat(repo, ["--fork", "--prompt", "Second"]);
    await forked.ended(2);
    await forked.leave();
    expect(model.lastHistory.join()).toContain("One it is.");
    expect([liveNumbers(repo), liveNumbers(repo, session)]).toEqual([[1, 2], [1]]);

    using chat = await openChat(repo, ["resume"]);
    await chat.shows("One it is.");
    repo.json("session", "model", "test/other");
    await chat.enter("/model --reset");
    await chat.shows("now follows the default");
    await chat.enter("/lable x");
    await chat.shows("There is no command /lable.");
    chat.press("C-u");
    await chat.enter("/handoff Write the tests");
    await chat.hasInput("Write the tests");
    chat.press("Enter");
    await chat.ended(3);
    expect(repo.json("sessions").sessions).toHaveLength(3);
    expect(repo.json("show").prompt).toBe("Write the tests");
  });

  test("a prompt that cannot be sent returns to the input, and /model then chooses another", async () => {
    using site = engineSite();
    const provider = (apiKeyEnv) => ({ type: "anthropic", baseUrl: site.model.url, apiKeyEnv });
    site.model.configure(site.repo, { providers: { test: provider("TEST_MODEL_KEY"), other: provider("UNSET_KEY") } });
    using chat = await openChat(site.repo, ["chat", "--model", "other/main"]);
    await chat.enter("Keep me");
    await chat.shows("UNSET_KEY");
    await chat.hasInput("Keep me");
    chat.press("C-u");
    await chat.enter("/model test/other");
    await chat.shows("builtin (test/other)");
    chat.press("Up", "Up", "Enter");
    await chat.ended(1);
    await chat.enter("/model --reset");
    await chat.shows("builtin · /help");
    await chat.enter("Again");
    await chat.ended(2);
    expect(site.model.requests.map(({ model }) => model)).toEqual(["other", "main"]);
  });
});
