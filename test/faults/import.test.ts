import { expect } from "bun:test";
import { userConfig } from "../support/agents/acp";
import { ClaudeLog } from "../support/agents/logs";
import { storedPaths } from "../support/faults/end-state";
import { startProject } from "../support/faults/projects";
import { testReruns } from "../support/faults/rerun";

testReruns({
  "an import of new logs"(repo) {
    startProject(repo);
    for (const name of ["First", "Second"]) {
      const log = new ClaudeLog(undefined, repo.root).turn(name).turn("Then");
      repo.write({
        [`${repo.home}/.claude/projects/${repo.root.replace(/[^a-z0-9]/gi, "-")}/${log.id}.jsonl`]: log.text,
      });
    }
    return {
      args: ["import", "--all"],
      verify: ({ sessions }) => expect(sessions).toMatchObject([{ state: "created" }, { state: "created" }]),
    };
  },
  "an import of a log that has grown"(repo) {
    startProject(repo);
    const log = new ClaudeLog().turn("First").user("Second");
    repo.write({ "../log.jsonl": log.text });
    repo.json("import", "../log.jsonl");
    repo.write({ "../log.jsonl": log.reply("Late").turn("Third").text });
    return {
      args: ["import", "../log.jsonl"],
      verify: ({ sessions }) => expect(sessions).toMatchObject([{ state: "updated", turns: 3 }]),
    };
  },
  "an import into a plain folder"(repo) {
    repo.write({ "../log.jsonl": new ClaudeLog().turn("First").text });
    return {
      args: ["import", "../log.jsonl"],
      verify: ({ sessions }) => expect(sessions).toMatchObject([{ state: "created" }]),
      look: () => storedPaths(repo).filter((path) => path.endsWith("/HEAD")).length,
    };
  },
  edit(repo) {
    startProject(repo);
    userConfig(repo, { edit: { enabled: true } });
    repo.write({ "../log.jsonl": new ClaudeLog().turn("First").turn("Second").text });
    repo.json("import", "../log.jsonl");
    return {
      args: ["edit", "2", "1", "--text", "Reworded"],
      verify: () => expect(repo.run("export").stdout).toContain("Reworded"),
      look: () => repo.json("edit", "2").revision,
      alreadyDone: "nothing_new",
    };
  },
});
