import { relative } from "node:path";
import { ADAPTERS, isOnPath, requireAdapter } from "../../core/agents/registry";
import type { AgentAdapter } from "../../core/agents/shared/adapter";
import { UserError } from "../../core/base/errors";
import { queryProtection } from "../../core/query/protection";
import { locked, openWorkspace } from "../../core/record/lock";
import { observe } from "../../core/record/observe";
import { protectFiles } from "../../core/record/protect";
import { RunningTurns } from "../../core/record/running-turns";
import type { WorkflowJson } from "../../core/replay/json";
import { WORKFLOW_PATH, type WorkflowSettings, workflowText, writeWorkflow } from "../../core/replay/workflow";
import { type AgentChange, setUpAgents } from "../../core/setup/install";
import { type SetupJson, setupPlanJson } from "../../core/setup/json";
import { type Host, previewWorkspace, type Workspace } from "../../core/store/workspace";
import type { MadePrivate } from "../../core/upkeep/make-private";
import { isWithin } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { protectionRows } from "../render/protected";
import { confirmDeletion } from "../shared/confirm";
import { count, table } from "../terminal/text";
import { inert, type Ui } from "../terminal/ui";

/** The named agents, or those on PATH. If none is on PATH, as when an alias or an editor starts it, the first agent. */
function chosenAdapters(host: Host, names: string | undefined, isRemoving: boolean): AgentAdapter[] {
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
    // A turn that is running has to be given its part of what has changed.
    observe(runningTurns);
    protectFiles(runningTurns, runningTurns.snapshot(), [], Number.POSITIVE_INFINITY);
    workspace.repository.objects.flush();
    return runningTurns.failure;
  });
}

function showFile(file: string, root: string): string {
  return quotePath(isWithin(file, root) ? relative(root, file) : file);
}

function privateLines({ historyDir, moved, notes }: MadePrivate): string[] {
  const where = `History is private, in ${quotePath(historyDir)}`;
  return [moved > 0 ? `${where}. Moved ${count(moved, "session")} there.` : where, ...notes];
}

function removalLines(agents: readonly AgentChange[], root: string): string[] {
  return agents.flatMap(({ title, changed, file, mcp }) => [
    ...(changed ? [`${title}: hooks removed from ${showFile(file, root)}`] : []),
    ...(mcp?.changed ? [`${title}: MCP server removed from ${showFile(mcp.file, root)}`] : []),
  ]);
}

async function removeHooks(host: Host, ui: Ui, names: string | undefined): Promise<undefined> {
  const workspace = await openWorkspace(host);
  const agents = await setUpAgents(workspace, chosenAdapters(host, names, true), "remove");
  const lines = removalLines(agents, workspace.repository.root);
  ui.result({ agents } satisfies SetupJson, () => (lines.length > 0 ? lines : ["There were no hooks to remove."]));
}

async function leave(host: Host, ui: Ui, flags: { yes?: true; "dry-run"?: true }): Promise<undefined> {
  const { deleteHistory, findHistoryPlaces, previewDeletion } = await import("../../core/upkeep/delete-history");
  const places = findHistoryPlaces(host);
  const found = previewDeletion(host, places);
  const where = found.gitDirs.map(quotePath).join(" and ");
  const describe = (verb: string, left: readonly string[]) =>
    where
      ? [
          `${verb} ${count(found.sessions, "session")}, and all else that mendcode has stored in ${where}.`,
          "What stays:",
          ...left.map((line) => `  ${inert(line)}`),
        ]
      : ["mendcode has stored nothing about this folder."];
  if (flags["dry-run"]) {
    ui.result({ deleted: found, dryRun: true }, () => describe("Would delete", found.left));
    return;
  }
  if (where && !flags.yes) {
    if (!ui.isJson) ui.remark(describe("This deletes", found.left).join("\n"));
    await confirmDeletion(ui, flags.yes, "Remove the hooks, and delete the history for good?");
    // A turn may have begun while the question was open.
    previewDeletion(host, places);
  }
  // A packing that started in the background would make its folder again.
  const workspace = where ? await openWorkspace({ ...host, afterWriting: undefined }) : undefined;
  const agents = workspace ? await setUpAgents(workspace, ADAPTERS, "remove") : [];
  const left = [...found.left, ...deleteHistory(host, places)];
  ui.result({ agents, deleted: { ...found, left } }, () => [
    ...removalLines(agents, workspace?.repository.root ?? host.cwd),
    ...describe("Deleted", left),
  ]);
}

function setUpCi(host: Host, ui: Ui, flags: WorkflowSettings & { force?: true; "dry-run"?: true }): undefined {
  if (flags.setup !== undefined && flags.exec === undefined) throw new UsageError("--setup needs --exec.");
  const text = workflowText(flags);
  if (flags["dry-run"]) {
    ui.result({ workflow: WORKFLOW_PATH, text, dryRun: true } satisfies WorkflowJson, () => [[text.trimEnd()]]);
    return;
  }
  const changed = writeWorkflow(host, text, flags.force ?? false);
  ui.result({ workflow: WORKFLOW_PATH, changed } satisfies WorkflowJson, () => [
    changed ? `Wrote ${WORKFLOW_PATH}` : `${WORKFLOW_PATH} is up to date.`,
  ]);
  if (!flags.exec) ui.hint("To run your tests on every turn, fill in CHECK there.");
  if (flags.source === undefined) {
    ui.hint("Set the repository variable MENDCODE_SOURCE to the git URL of mendcode's source.");
    ui.hint("Pull requests from forks do not get that variable. For them, run this again with --source URL --force.");
  }
  ui.hint("Commit the file, and share a pull request's sessions with `mendcode push`.");
}

export default command({
  usage:
    "[--agent NAMES] [--mcp] [--private] [--dry-run] [--yes]\n--remove [--agent NAMES]\n--remove --delete-history [--dry-run] [--yes]\n--ci [--source URL] [--exec CMD] [--setup CMD] [--dry-run] [--force]",
  details:
    "Finds the agents on PATH, adds hooks to their settings for this project, and keeps those files out of `git status`.",
  maxArgs: 0,
  options: {
    agent: {
      value: "NAMES",
      help: `Agents to set up, separated by commas: ${ADAPTERS.map(({ name }) => name).join(", ")}`,
    },
    mcp: { help: "Also register the MCP server, with which agents recall their history" },
    private: { help: "Keep all history out of your own refs and objects, for good" },
    remove: { help: "Take the hooks and the server out again; recorded history stays" },
    "delete-history": { help: "With --remove: also delete all that mendcode has stored about this project" },
    "dry-run": { help: "Only show what would be written or deleted" },
    yes: { short: "y", help: "Do not ask first" },
    ci: { help: "Instead, write a GitHub Actions workflow that replays a pull request's sessions" },
    source: { value: "URL", help: "With --ci: the https git URL to install mendcode from, with #TAG to pin it" },
    exec: { value: "CMD", help: "With --ci: the command to run on every turn's files" },
    setup: { value: "CMD", help: "With --ci: the command to run once before it" },
    force: { help: "With --ci: replace a workflow that is already there" },
  },
  examples: [
    "mendcode init",
    "mendcode init --agent claude,codex",
    "mendcode init --mcp",
    "mendcode init --private",
    "mendcode init --remove",
    "mendcode init --remove --delete-history",
    "mendcode init --ci --source https://example.com/mendcode.git --setup 'npm ci' --exec 'npm test'",
  ],
  async run({ host, ui, flags }) {
    if (flags["delete-history"] && !flags.remove) throw new UsageError("--delete-history needs --remove.");
    if (!flags["delete-history"]) exclusive(flags, "remove", "dry-run");
    exclusive(flags, "delete-history", "agent");
    exclusive(flags, "private", "remove");
    exclusive(flags, "private", "ci");
    exclusive(flags, "ci", "agent");
    exclusive(flags, "ci", "remove", "mcp");
    if (flags.ci) return setUpCi(host, ui, flags);
    const stray = (["source", "exec", "setup", "force"] as const).find((name) => flags[name] !== undefined);
    if (stray) throw new UsageError(`--${stray} needs --ci.`);
    if (flags.remove) return flags["delete-history"] ? leave(host, ui, flags) : removeHooks(host, ui, flags.agent);
    const preview = await previewWorkspace(host);
    if (preview.problem) throw preview.problem;
    const adapters = chosenAdapters(host, flags.agent, false);
    const { root, location } = preview.repository;
    const shown = (file: string) => showFile(file, root);
    const plan = await setupPlanJson(preview, adapters, flags.mcp ?? false);
    const planLines = [
      `Project: ${quotePath(root)}${location.isPrivate ? " (no git repository, so its history is kept outside it)" : ""}`,
      ...(flags.private ? ["History: kept out of your own refs and objects from now on, and moved out of them"] : []),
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
    const workspace = await openConfigured(host, true);
    // Before the hooks, so that no turn is recorded among the user's refs.
    const made = flags.private && (await import("../../core/upkeep/make-private")).makePrivate(workspace);
    const agents = await setUpAgents(workspace, adapters, flags.mcp ? "install-mcp" : "install");
    const failure = warmUp(workspace);
    const protection = queryProtection(workspace);
    ui.result({ agents, protection, private: made } satisfies SetupJson & { private?: MadePrivate }, () => [
      ...(made ? privateLines(made) : []),
      ...agents.flatMap(({ title, changed, file, mcp }) => [
        `${title}: ${changed ? "hooks added to" : "already set up in"} ${shown(file)}`,
        ...(mcp ? [`${title}: MCP server ${mcp.changed ? "added to" : "already in"} ${shown(mcp.file)}`] : []),
      ]),
      ...(protection && protection.files + protection.unprotected.length > 0
        ? protectionRows(protection).map(([label, text]) => `${label}: ${text}`)
        : []),
    ]);
    if (failure) ui.remark(`warning: no snapshot can be taken. ${failure}`);
    for (const { nextStep } of agents) if (nextStep) ui.hint(nextStep);
    if (flags.mcp)
      ui.hint(
        "An agent may ask you to approve the server. It sees its own session, and any that you mention as @thread:ID.",
      );
    if (!workspace.repository.history.location.isPrivate) {
      ui.hint(
        "Sessions are refs under refs/mendcode/. `git log --all` lists them last, and `git push --mirror` would send them. " +
          "`mendcode init --private` keeps them apart.",
      );
    }
  },
});
