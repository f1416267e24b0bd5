import { expect, test } from "bun:test";
import { tryLockJob } from "../../git/repository/lock";
import { HookSession } from "../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { holdLock, repositoryOf } from "../support/scenarios/held-lock";
import { FAULTS, lacksStrace, strace, type WriteStep, writeSteps } from "../support/system/strace";

const TIMEOUT_MS = 900_000;

/** The writes that decide something. Those of objects, and the deletion of a recorded spool's files, are all alike. */
function decisive(steps: WriteStep[]): WriteStep[] {
  return steps.filter(
    ({ call, path }, at) => (/^(rename|fsync)/.test(call) && !path.includes("objects")) || at % 15 === 0,
  );
}

function history(repo: Sandbox) {
  const { sessions } = repo.json("sessions");
  const lines = repo.ok([BINARY, "export", "--format", "jsonl"]);
  const types = lines.match(/\b(?:turn_[a-z]+|tool_stepped)\b/g);
  const { files } = repo.json("undo", "1", "--dry-run");
  return { sessions: sessions.length, types, files, left: repo.sh("find .git -name '*spool*' ! -name '*lock'") };
}

/** Saves `.git`, and returns the function that puts it back. */
function saved(repo: Sandbox) {
  repo.sh("cp -a .git ../saved");
  return () => repo.sh("rm -rf .git; cp -a ../saved .git");
}

test.skipIf(lacksStrace).each(["a kill", "one ENOSPC"] as const)(
  "each spooled hook is recorded exactly once after %s at any write",
  (fault) => {
    using repo = sandbox({ "a.txt": "a\n" });
    {
      using _lock = holdLock(repo);
      using _noDrainInBackground = tryLockJob(repositoryOf(repo), "drain", 0);
      // Prompts without ids, as Gemini CLI's are, so that nothing but the spool can tell a repeated one.
      const agent = new HookSession(repo);
      agent.send("UserPromptSubmit", { prompt: "One" });
      agent.shell("echo one > a.txt");
      agent.send("UserPromptSubmit", { prompt: "Two" });
      agent.stop();
    }
    const putBack = saved(repo);
    const location = JSON.stringify(repositoryOf(repo).location);
    const drain = (injections?: string[]) =>
      repo.exec([...strace(repo, injections), BINARY, "hook", "--await-lock", location]);
    drain();
    const steps = decisive(writeSteps(repo));
    const expected = history(repo);
    expect(expected).toMatchObject({ sessions: 1, files: { restored: ["a.txt"] }, left: "" });
    expect(expected.types.filter((type) => type === "turn_begun")).toHaveLength(2);

    for (const step of steps) {
      putBack();
      drain(FAULTS[fault](step));
      repo.sh("find .git -name '*.lock' -exec touch -d '1 minute ago' {} +");
      expect(history(repo), `${step.call} ${step.nth} of ${step.path}`).toEqual(expected);
    }
  },
  TIMEOUT_MS,
);
