import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";

const START = Date.parse("2030-01-01T00:00:00Z");

function predictable(seed: string, start = START): Sandbox {
  const repo = sandbox();
  Object.assign(repo.env, {
    MENDCODE_TEST_TIME: String(start),
    MENDCODE_TEST_TIME_STEP: "1000",
    MENDCODE_TEST_SEED: seed,
    MENDCODE_TEST_COUNTERS: `${repo.base}/counters`,
  });
  return repo;
}

/** Records a little history in `repo`'s project and returns its refs. The project is then as new again. */
function refsAfterWork(repo: Sandbox): string {
  repo.turn("One", "echo 1 > a.txt");
  repo.turn("Two", "echo 2 > a.txt");
  repo.json("undo");
  repo.json("fork");
  repo.turn("Three", "echo 3 > b.txt");
  // A session's home is left out, since it records the pid of the process that ran the turn.
  const refs = repo.git("for-each-ref").replace(/^.*\trefs\/mendcode\/local\/sessions\/.*\n/gm, "");
  repo.sh("rm -rf .git a.txt b.txt ../counters; git init --quiet");
  return refs;
}

test("the same commands in the same folder, with the same clock and seed, give the same commits", () => {
  using repo = predictable("one");
  const refs = refsAfterWork(repo);
  expect(refs).toContain("commit\trefs/mendcode/");
  expect(refsAfterWork(repo)).toBe(refs);
  repo.env.MENDCODE_TEST_SEED = "two";
  expect(refsAfterWork(repo)).not.toBe(refs);
});

test("each process goes on with the clock and the ids where the last one stopped", () => {
  using repo = predictable("one");
  const sessions = ["One", "Two", "Three"].map((prompt) => repo.turn(prompt, "true", "--new").session);
  const turns = sessions.map((session) => repo.json("timeline", "-s", session).turns[0]);
  expect(new Set(sessions).size).toBe(3);
  expect(new Set(turns.map(({ turnId }) => turnId)).size).toBe(3);
  const [first, second, third] = turns.map(({ at }) => new Date(at).getTime() - START);
  expect(first).toBeWithin(0, second);
  expect(third).toBeWithin(second + 1, 1_000_000);
  expect(third % 1000).toBe(0);
});

test.each([
  ["MENDCODE_TEST_TIME", "noon", 'MENDCODE_TEST_TIME takes milliseconds, not "noon".'],
  ["MENDCODE_TEST_SEED", "one", "need a folder to count in"],
])("%s=%s is refused by a command, and does not fail a hook", (variable, value, message) => {
  using repo = sandbox();
  const env = { [variable]: value };
  expect(repo.exec([BINARY, "status"], { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
  Object.assign(repo.env, env);
  const hook = new HookSession(repo).send("UserPromptSubmit", { prompt: "One" });
  expect(hook).toEqual({ exitCode: 0, stdout: "", stderr: expect.stringContaining(message) });
});
