import { relative } from "node:path";
import { ADAPTERS, isOnPath, requireAdapter } from "../../core/agents/registry";
import type { AgentAdapter } from "../../core/agents/shared/adapter";
import { UserError } from "../../core/base/errors";
import { locked, openWorkspace } from "../../core/record/lock";
import { RunningTurns } from "../../core/record/running-turns";
import type { WorkflowJson } from "../../core/replay/json";
import { WORKFLOW_PATH, type WorkflowCommands, workflowText, writeWorkflow } from "../../core/replay/workflow";
import { setUpAgents } from "../../core/setup/install";
import { type SetupJson, setupPlanJson } from "../../core/setup/json";
import type { Host, Workspace } from "../../core/store/workspace";
import { isWithin } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { table } from "../terminal/text";
import type { Ui } from "../terminal/ui";

/** The named agents, or those on PATH. If none is on PATH, as when an alias or an editor starts it, the first agent. */
function chosenAdapters({ host }: Workspace, names: string | undefined, isRemoving: boolean): AgentAdapter[] {
  if (names !== undefined) return [...new Set(names.split(",").map((name) => requireAdapter(name.trim())))];
  const found = ADAPTERS.filter((adapter) => isRemoving || isOnPath(adapter, host.env));
  return found.length > 0 ? found : ADAPTERS.slice(0, 1);
}

async function confirmed(ui: Ui): Promise<boolean> {
  if (!(await ui.canPrompt())) return true;
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message: "Write these?", output: process.stderr })) === true;
}

/** The first scan is the slow one, so it happens here and not while an agent waits. */
function warmUp(workspace: Workspace): string | undefined {
  return locked(workspace, (writer) => {
    const runningTurns = new RunningTurns(writer);
    runningTurns.snapshot();
    workspace.repository.objects.flush();
    return runningTurns.failure;
  });
}

function setUpCi(host: Host, ui: Ui, flags: WorkflowCommands & { force?: true; "dry-run"?: true }): undefined {
  if (flags.setup !== undefined && flags.exec === undefined) throw new UsageError("--setup needs --exec.");
  const text = workflowText(flags);
  if (flags["dry-run"]) {
    ui.result({ workflow: WORKFLOW_PATH, text, dryRun: true } satisfies WorkflowJson, () => [text.trimEnd()]);
    return;
  }
  const changed = writeWorkflow(host, text, flags.force ?? false);
  ui.result({ workflow: WORKFLOW_PATH, changed } satisfies WorkflowJson, () => [
    changed ? `Wrote ${WORKFLOW_PATH}` : `${WORKFLOW_PATH} is up to date.`,
  ]);
  if (!flags.exec) ui.hint("To run your tests on every turn, fill in CHECK there.");
  ui.hint("Set the repository variable MENDCODE_SOURCE to the git URL of mendcode's source.");
  ui.hint("Commit the file, and share a pull request's sessions with `mendcode push`.");
}

export default command({
  usage:
    "[--agent NAMES] [--mcp | --remove] [--dry-run] [--yes]\n--ci [--exec CMD] [--setup CMD] [--dry-run] [--force]",
  details:
    "Finds the agents on PATH, adds hooks to their settings for this project, and keeps those files out of `git status`.",
  maxArgs: 0,
  options: {
    agent: {
      value: "NAMES",
      help: `Agents to set up, separated by commas: ${ADAPTERS.map(({ name }) => name).join(", ")}`,
    },
    mcp: { help: "Also register the MCP server, with which agents recall their history" },
    remove: { help: "Take the hooks and the server out again; recorded history stays" },
    "dry-run": { help: "Only show what would be written" },
    yes: { short: "y", help: "Do not ask first" },
    ci: { help: "Instead, write a GitHub Actions workflow that replays a pull request's sessions" },
    exec: { value: "CMD", help: "With --ci: the command to run on every turn's files" },
    setup: { value: "CMD", help: "With --ci: the command to run once before it" },
    force: { help: "With --ci: replace a workflow that is already there" },
  },
  examples: [
    "mendcode init",
    "mendcode init --agent claude,codex",
    "mendcode init --mcp",
    "mendcode init --remove",
    "mendcode init --ci --setup 'npm ci' --exec 'npm test'",
  ],
  async run({ host, ui, flags }) {
    exclusive(flags, "remove", "dry-run");
    exclusive(flags, "ci", "agent");
    exclusive(flags, "ci", "remove", "mcp");
    if (flags.ci) return setUpCi(host, ui, flags);
    const stray = (["exec", "setup", "force"] as const).find((name) => flags[name] !== undefined);
    if (stray) throw new UsageError(`--${stray} needs --ci.`);
    const workspace = flags.remove ? await openWorkspace(host) : await openConfigured(host, true);
    const adapters = chosenAdapters(workspace, flags.agent, flags.remove ?? false);
    const { root, location } = workspace.repository;
    const shown = (file: string) => quotePath(isWithin(file, root) ? relative(root, file) : file);
    if (flags.remove) {
      const agents = await setUpAgents(workspace, adapters, "remove");
      const lines = agents.flatMap(({ title, changed, file, mcp }) => [
        ...(changed ? [`${title}: hooks removed from ${shown(file)}`] : []),
        ...(mcp?.changed ? [`${title}: MCP server removed from ${shown(mcp.file)}`] : []),
      ]);
      ui.result({ agents } satisfies SetupJson, () => (lines.length > 0 ? lines : ["There were no hooks to remove."]));
      return;
    }
    const plan = await setupPlanJson(workspace, adapters, flags.mcp ?? false);
    const planLines = [
      `Project: ${quotePath(root)}${location.isPrivate ? " (no git repository, so its history is kept outside it)" : ""}`,
      ...plan.agents.flatMap(({ title, files }) => [
        `${title}:`,
        ...table(files.map(({ file, what }) => [`  ${shown(file)}`, what])),
      ]),
    ];
    if (flags["dry-run"]) {
      ui.result(plan, () => planLines);
      return;
    }
    if (!ui.isJson) ui.remark(planLines.join("\n"));
    if (!flags.yes && !(await confirmed(ui)))
      throw new UserError("cancelled", "Cancelled. Nothing was changed.", "Choose agents with --agent.");
    const agents = await setUpAgents(workspace, adapters, flags.mcp ? "install-mcp" : "install");
    const failure = warmUp(workspace);
    ui.result({ agents } satisfies SetupJson, () =>
      agents.flatMap(({ title, changed, file, mcp }) => [
        `${title}: ${changed ? "hooks added to" : "already set up in"} ${shown(file)}`,
        ...(mcp ? [`${title}: MCP server ${mcp.changed ? "added to" : "already in"} ${shown(mcp.file)}`] : []),
      ]),
    );
    if (failure) ui.remark(`warning: no snapshot can be taken. ${failure}`);
    for (const { nextStep } of agents) if (nextStep) ui.hint(nextStep);
    if (flags.mcp)
      ui.hint(
        "An agent may ask you to approve the server. It sees its own session, and any that you mention as @thread:ID.",
      );
    if (!location.isPrivate) {
      ui.hint(
        "Sessions are refs under refs/mendcode/. `git log --all` shows them, and `git push --mirror` would send them.",
      );
    }
  },
});
