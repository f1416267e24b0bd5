import { expect, test } from "bun:test";
import { openChat } from "../support/scenarios/chat";
import { gate } from "../support/scenarios/recording";
import { lacks } from "../support/system/tools";
import { rigFor } from "./profiles/profile";

test.skipIf(lacks("tmux"))(
  "a chat with Claude Code undoes a turn that it then forgets, and cancels another",
  async () => {
    await using rig = rigFor("claude");
    const { repo } = rig;
    const slow = gate(repo);
    rig.script("Opening", "Hello there.");
    rig.script("Mistaken", { shell: "touch wrong.txt" }, "Made **wrong**.");
    rig.script("Stall", { shell: slow.command });
    using chat = await openChat(repo, ["chat", "--agent", "claude", "--prompt", "Opening"]);
    await chat.ended(1);
    await chat.enter("Mistaken");
    await chat.ended(2);
    expect(chat.text()).toMatch(/Bash touch wrong.txt\s+Made wrong\./);

    await chat.enter("/undo");
    await chat.hasInput("Mistaken");
    expect(repo.exists("wrong.txt")).toBe(false);
    expect(chat.text()).not.toContain("still remembers");
    chat.press("C-u");
    await chat.enter("Stall");
    await slow.reached();
    expect(rig.seen()).toContain("Hello there.");
    expect(rig.seen()).not.toContain("touch wrong.txt");
    chat.press("Escape");
    await chat.ended(3);
    expect(repo.json("show")).toMatchObject({ agent: "claude", outcome: "cancelled" });
    await chat.leave();
  },
);
