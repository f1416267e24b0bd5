import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";

function turn(agent: HookSession, prompt: string, meanwhile = () => {}): void {
  agent.prompt(prompt);
  meanwhile();
  agent.stop();
}

/** Each takes the second turn back, and returns the conversation that goes on. */
const TAKING_BACK = {
  "carrying on": (repo, agent) => {
    repo.json("undo");
    return agent;
  },
  "a resume": (repo) => {
    repo.json("undo");
    const { nativeId } = repo.json("resume");
    return Object.assign(new HookSession(repo), { nativeId });
  },
  "the agent's own rewind": (_, agent, rewind) => {
    rewind();
    return agent;
  },
};

test.each([
  ["carrying on", false],
  ["a resume", true],
  ["the agent's own rewind", true],
])("after %s, a later compaction is kept: %p", (way, isKept) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", "--agent", "claude");
  const first = new HookSession(repo);
  turn(first, "One");
  const rewind = first.rewindPoint();
  turn(first, "Two");
  const agent = TAKING_BACK[way](repo, first, rewind);
  turn(agent, "Three");
  turn(agent, "Four", () => agent.note({ type: "system", subtype: "compact_boundary", uuid: "compaction" }));
  turn(agent, "Five");
  repo.json("undo");
  const { nativeId } = repo.json("resume");
  const rebuilt = repo.sh(`find "$HOME/.claude" -name '${nativeId}.jsonl' -exec cat {} +`);
  expect(["Two", "Four", "compact_boundary"].map((text) => rebuilt.includes(text))).toEqual([false, true, isKept]);
});
