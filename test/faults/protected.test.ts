import { expect, test } from "bun:test";
import { HookSession } from "../support/agents/hooks";
import { CrashSite } from "../support/system/crash-site";
import { FAULTS, type Fault, lacksStrace } from "../support/system/strace";

const COMMAND = "rm .env; echo later > prod.pem";

test.skipIf(lacksStrace).each(Object.keys(FAULTS) as Fault[])(
  "protected files still come back after %s at any write of the hook that finds them gone",
  async (fault) => {
    let agent!: HookSession;
    using site = new CrashSite((repo) => {
      repo.write({ ".env": "mine\n", "prod.pem": "earlier\n" });
      agent = new HookSession(repo);
      agent.prompt("Tidy up");
      agent.startCall("Bash", { command: COMMAND });
      repo.sh(COMMAND);
      const call = { tool_name: "Bash", tool_input: { command: COMMAND }, tool_use_id: "toolu_1" };
      return { args: ["hook", "claude"], stdin: agent.payload("PostToolUse", call) };
    });
    const { repo } = site;
    const steps = (await site.steps()).filter(({ path }) => !path.includes("/objects/"));
    expect(steps.filter(({ path }) => path.includes("/protected/")).length).toBeGreaterThan(8);
    for (const step of steps) {
      await site.fail(fault, step);
      site.ageLocks();
      agent.row("user", [{ type: "tool_result", tool_use_id: "toolu_1", content: "" }]);
      agent.stop();
      repo.json("undo", "--ignored");
      expect([repo.read(".env"), repo.read("prod.pem")], JSON.stringify(step)).toEqual(["mine\n", "earlier\n"]);
    }
  },
  900_000,
);
