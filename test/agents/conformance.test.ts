/** What every adapter has to do, with its real agent. */
import { describe, expect, test } from "bun:test";
import type { Sandbox } from "../support/sandbox";
import { PROFILES } from "./profiles/profile";

const COMMAND = "echo two > b.txt; echo printed";
/** Neither command holds its own output. */
const [DROPPED, REWORDED] = ["echo misleading | tr a-z A-Z", "echo outdated | tr a-z A-Z"];

/** What `show` prints for each call, without its number and tool. */
function shownCalls(repo: Sandbox): string[] {
  const blocks = repo.run("show").stdout.split("\n\n");
  return blocks.filter((block) => block.startsWith("[")).map((block) => block.replace(/^\S+ \S+ /, ""));
}

function prompts(repo: Sandbox, ...flags: string[]): string[] {
  return repo.json(...flags, "timeline").turns.flatMap(({ reverted, preview }) => (reverted ? [] : preview));
}

function change(repo: Sandbox, kind: string, text: string, ...how: string[]): void {
  const part = repo.json("edit", "1").parts.find((it) => it.kind === kind && it.text.includes(text));
  repo.json("edit", "1", part?.address ?? `no ${kind}`, ...how);
}

describe.each(Object.entries(PROFILES))("%s", (agent, { start, undoCommand = "mend undo" }) => {
  test("is recorded, forgets an undone turn, takes undo at its prompt, and goes on in a fork's worktree", async () => {
    const { rig, ask, think, say, shell, addFile, request } = start();
    await using _ = rig;
    const { repo } = rig;
    const sent = () => JSON.stringify(request());

    await ask(undefined, "First job", [
      [...think("Pondering"), ...addFile("a.txt")],
      shell(COMMAND),
      say("First reply"),
    ]);
    const shown = repo.json("show");
    expect(shown).toMatchObject({ agent, prompt: "First job", outcome: "completed", model: expect.any(String) });
    expect(shown.items.map(({ kind }) => kind)).toEqual(["user_message", "reasoning", "tool", "tool", "agent_message"]);
    expect(shown.usage.output).toBeGreaterThanOrEqual(60);
    expect(shownCalls(repo)).toEqual([
      "a.txt\n  added a.txt  +1 -0\n  @@ -0,0 +1,1 @@\n  +new",
      `${COMMAND}\n  printed\n  added b.txt  +1 -0\n  @@ -0,0 +1,1 @@\n  +two`,
    ]);

    await ask(repo.json("resume"), "Second job", [shell("touch c.txt"), say("Second reply")]);
    expect(repo.json("import", "--all")).toMatchObject({ sessions: [], recorded: [expect.anything()] });
    expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["c.txt"] } });
    await ask(repo.json("resume"), "Third job", [shell("touch d.txt"), say("Third reply")]);
    expect(sent()).toMatch(/First job.*printed.*First reply.*Third job/);
    expect(sent()).not.toMatch(/Second job|Second reply|touch c\.txt/);
    expect([prompts(repo), repo.exists("d.txt")]).toEqual([["First job", "Third job"], true]);

    // Some agents exit with a failure when a hook has answered the prompt.
    await Promise.allSettled([ask(repo.json("resume"), undoCommand, [])]);
    expect([prompts(repo), repo.exists("d.txt"), sent().includes(`${undoCommand}"`)]).toEqual([
      ["First job"],
      false,
      false,
    ]);

    const { directory } = repo.json("fork", "--worktree");
    await ask(repo.json("-C", directory, "resume"), "Fourth job", [shell("touch e.txt"), say("Fourth reply")]);
    expect(sent()).toMatch(/First job.*First reply.*Fourth job/);
    expect([repo.exists(`${directory}/e.txt`), repo.exists("e.txt")]).toEqual([true, false]);
    expect(prompts(repo, "-C", directory)).toEqual(["First job", "Fourth job"]);
    expect([repo.json("sessions").sessions.length, repo.json("status").faults]).toEqual([2, []]);
  });

  test("goes on from a conversation that was imported and edited", async () => {
    const { rig, ask, think, say, shell, request, reload } = start();
    await using _ = rig;
    const { repo } = rig;
    repo.json("init", "--agent", agent, "--remove");
    await ask(undefined, "Old prompt", [[...think("Pondering"), ...shell(DROPPED)], shell(REWORDED), say("Old reply")]);
    expect(repo.json("import", "--all").sessions).toMatchObject([{ turns: 1, origin: { format: agent } }]);
    expect(repo.json("show")).toMatchObject({ prompt: "Old prompt", outcome: "completed", hasSnapshot: false });

    repo.write({ ".mendcode.yaml": "edit: { enabled: true }\n" });
    change(repo, "tool", "MISLEADING", "--delete");
    change(repo, "tool", "OUTDATED", "--text", "Fresh result");
    change(repo, "reasoning", "Pondering", "--delete");
    change(repo, "agent_message", "Old reply", "--text", "New reply");
    change(repo, "user_message", "Old prompt", "--text", "New prompt");
    const ready = repo.json("resume");
    expect(ready).toMatchObject({ rebuilt: true, handover: { turns: 0 } });
    await reload?.();
    await ask(ready, "Go on", [shell("touch two.txt")]);

    const sent = JSON.stringify(request());
    expect(sent).toMatch(/New prompt.*echo outdated.*Fresh result.*New reply.*Go on/);
    expect(sent).not.toMatch(/misleading \||MISLEADING|OUTDATED|Pondering|Old reply|Old prompt/);
    expect(prompts(repo)).toEqual(["New prompt", "Go on"]);
    expect(repo.json("resume").rebuilt).toBe(false);
    expect(repo.json("import", "--all")).toMatchObject({ sessions: [{ added: 0 }], recorded: [expect.anything()] });
    expect(repo.json("undo", "1").files.removed).toEqual(["two.txt"]);
  });
});
