import { expect, test } from "bun:test";
import { HookSession } from "../support/agents/hooks";
import { BINARY, sandbox } from "../support/sandbox";
import { FAULTS, lacksStrace, strace, writeSteps } from "../support/system/strace";

const TIMEOUT_MS = 300_000;

test.skipIf(lacksStrace).each(["a kill", "one ENOSPC"] as const)(
  "a fork made in the agent still joins its family after %s at any write of the hook that joins it",
  (fault) => {
    using repo = sandbox({ "a.txt": "a\n" });
    const agent = new HookSession(repo);
    const parent = agent.prompt("One");
    agent.stop();
    // With an earlier fork, the worktree has a note of the member that it shows.
    repo.json("fork");
    repo.json("switch", parent);
    const fork = agent.fork();
    agent.prompt("Two");
    agent.write({ "two.txt": "two\n" });
    agent.stop();
    const session = fork.prompt("Forked");
    fork.write({ "forked.txt": "forked\n" });
    fork.row("assistant", [{ type: "text", text: "Done." }]);
    repo.sh("cp -a .git ../saved");
    const stop = (injections?: string[]) =>
      repo.exec([...strace(repo, injections), BINARY, "hook", "claude"], { stdin: fork.payload("Stop") });
    stop();
    const steps = writeSteps(repo).filter(
      ({ call, path }) => /^(rename|fsync)/.test(call) && !path.includes("objects"),
    );
    expect(steps.length).toBeGreaterThan(4);

    for (const step of steps) {
      repo.sh("rm -rf .git; cp -a ../saved .git; echo forked > forked.txt");
      stop(FAULTS[fault](step));
      repo.sh("find .git -name '*.lock' -exec touch -d '1 minute ago' {} +");
      fork.send("SessionEnd");
      const where = `${step.call} ${step.nth} of ${step.path}`;
      const turns = repo.json("timeline").turns.map(({ number, preview }) => `${number} ${preview}`);
      expect(turns.sort(), where).toEqual(["1 One", "2 Forked"]);
      repo.json("replay", session, "--strict");
      // After the last rename's failure the parent is still the shown session, though with the right files noted.
      expect(repo.json("switch", session).files, where).toMatchObject({ restored: [], removed: [] });
      repo.json("undo");
      expect(repo.sh("echo *.txt"), where).toBe("a.txt two.txt\n");
    }
  },
  TIMEOUT_MS,
);
