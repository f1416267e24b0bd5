import { AGENTS, isOnPath, requireAgent } from "../../core/agents/registry";
import type { RecordedAgent } from "../../core/agents/shared/adapter";
import { queryProtection } from "../../core/query/protection";
import { locked, openWorkspace } from "../../core/record/lock";
import { observe } from "../../core/record/observe";
import { protectFiles } from "../../core/record/protect";
import { RunningTurns } from "../../core/record/running-turns";
import type { WorkflowJson } from "../../core/replay/json";
import { WORKFLOW_PATH, type WorkflowSettings, workflowText, writeWorkflow } from "../../core/replay/workflow";
import { stopBackgroundProcesses } from "../../core/resident/lifetime";
import { globalPlanJson, setUpGlobally, turnOffHere } from "../../core/setup/global";
import { setUpAgents } from "../../core/setup/install";
import { type SetupJson, setupPlanJson } from "../../core/setup/json";
import { knownProjects } from "../../core/store/projects";
import { type Host, previewWorkspace, type Workspace } from "../../core/store/workspace";
import type { MadePrivate } from "../../core/upkeep/make-private";
import { quotePath } from "../../git/base/quote-path";
import { discover } from "../../git/repository/discovery";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { Declined } from "../framework/declined";
import { protectionRows } from "../render/protected";
import { additionLines, planLines, removalLines, turnedOffLines } from "../render/setup";
import { confirmDeletion, requireYes } from "../shared/confirm";
import { count } from "../terminal/text";
import { inert, type Ui } from "../terminal/ui";

const REFS_HINT =
  "Sessions are refs under refs/mendcode/. `git log --all` lists them last, and `git push --mirror` would send them. " +
  "`mendcode init --private` keeps them apart.";

/** The named agents, or those on PATH. If none is on PATH, as when an alias or an editor starts it, the first agent. */
function chosenAgents(host: Host, names: string[] | undefined, isRemoving: boolean): RecordedAgent[] {
  if (names !== undefined)
    return [
      ...new Set(
        names
          .join()
          .split(",")
          .map((name) => requireAgent(name.trim())),
      ),
    ];
  const found = AGENTS.filter((adapter) => isRemoving || isOnPath(adapter, host.env));
  return found.length > 0 ? found : AGENTS.slice(0, 1);
}

async function confirmPlan(ui: Ui, lines: readonly string[], isConfirmed: boolean | undefined): Promise<void> {
  if (!ui.isJson) ui.remark(lines.join("\n"));
  if (isConfirmed || !(await ui.canPrompt())) return;
  const declined = new Declined("Cancelled. Nothing was changed.", "Choose agents with --agent.");
  await requireYes("Write these?", declined, { enterSaysYes: true });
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

function privateLines({ historyDir, moved, notes }: MadePrivate): string[] {
  const where = `History is private, in ${quotePath(historyDir)}`;
  return [moved > 0 ? `${where}. Moved ${count(moved, "session")} there.` : where, ...notes];
}

async function removeHooks(host: Host, ui: Ui, names: string[] | undefined): Promise<undefined> {
  const workspace = await openWorkspace(host);
  const adapters = chosenAgents(host, names, true);
  const agents = await setUpAgents(workspace, adapters, "remove");
  const turnedOff = await turnOffHere(workspace, adapters, names === undefined);
  stopBackgroundProcesses(workspace.repository.location);
  const lines = [...removalLines(agents, workspace.repository.root), ...turnedOffLines(turnedOff)];
  const json: SetupJson = { agents, turnedOff: turnedOff.length > 0 ? turnedOff : undefined };
  ui.result(json, () => (lines.length > 0 ? lines : ["There were no hooks to remove."]));
}

async function setUpEverywhere(
  host: Host,
  ui: Ui,
  flags: { agent?: string[]; remove?: true; yes?: true; "dry-run"?: true },
): Promise<undefined> {
  const adapters = chosenAgents(host, flags.agent, flags.remove ?? false);
  if (flags.remove) {
    const agents = await setUpGlobally(host, adapters, "remove");
    knownProjects(host.env).forEach(stopBackgroundProcesses);
    const lines = removalLines(agents);
    ui.result({ agents } satisfies SetupJson, () => (lines.length > 0 ? lines : ["There were no hooks to remove."]));
    if (lines.length > 0) ui.hint("Recorded history stays, and so do the hooks of projects in which you ran `init`.");
    return;
  }
  const plan = await globalPlanJson(host, adapters);
  const lines = ["Every git repository in which you start one of these agents:", ...planLines(plan)];
  if (flags["dry-run"]) {
    ui.result(plan, () => lines);
    return;
  }
  await confirmPlan(ui, lines, flags.yes);
  const agents = await setUpGlobally(host, adapters, "install");
  ui.result({ agents } satisfies SetupJson, () => additionLines(agents));
  for (const { nextStep } of agents) if (nextStep) ui.hint(nextStep);
  ui.hint("Restart any agent that is running.");
  ui.hint("To leave a project out, run `mendcode init --remove` there, or list it under `exclude` in your config.");
  ui.hint(REFS_HINT);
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
  const agents = workspace ? await setUpAgents(workspace, AGENTS, "remove") : [];
  const here = workspace ?? (discover(host.cwd, host.env) && (await previewWorkspace(host)));
  const turnedOff = here ? await turnOffHere(here, AGENTS, true) : [];
  const left = [...found.left, ...deleteHistory(host, places)];
  ui.result({ agents, deleted: { ...found, left }, turnedOff: turnedOff.length > 0 ? turnedOff : undefined }, () => [
    ...removalLines(agents, workspace?.repository.root ?? host.cwd),
    ...turnedOffLines(turnedOff),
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
    "[--agent NAMES] [--mcp] [--private] [--dry-run] [--yes]\n--global [--agent NAMES] [--dry-run] [--yes]\n--remove [--global] [--agent NAMES]\n--remove --delete-history [--dry-run] [--yes]\n--ci [--source URL] [--exec CMD] [--setup CMD] [--dry-run] [--force]",
  details:
    "Finds the agents on PATH, adds hooks to their settings for this project, and keeps those files out of `git status`.\n" +
    "With --global they go in your own settings, and record every git repository that you have not excluded.",
  maxArgs: 0,
  options: {
    agent: {
      value: "NAMES",
      repeats: true,
      help: `Agents to set up, separated by commas: ${AGENTS.map(({ name }) => name).join(", ")}`,
    },
    global: { help: "Record every repository, through the agents' user-level settings" },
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
    "mendcode init --global",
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
    for (const other of ["ci", "mcp", "private", "delete-history"] as const) exclusive(flags, "global", other);
    if (flags.ci) return setUpCi(host, ui, flags);
    const stray = (["source", "exec", "setup", "force"] as const).find((name) => flags[name] !== undefined);
    if (stray) throw new UsageError(`--${stray} needs --ci.`);
    if (flags.global) return setUpEverywhere(host, ui, flags);
    if (flags.remove) return flags["delete-history"] ? leave(host, ui, flags) : removeHooks(host, ui, flags.agent);
    const preview = await previewWorkspace(host);
    if (preview.problem) throw preview.problem;
    const adapters = chosenAgents(host, flags.agent, false);
    const { root, location } = preview.repository;
    const plan = await setupPlanJson(preview, adapters, flags.mcp ?? false);
    const lines = [
      `Project: ${quotePath(root)}${location.isPrivate ? " (no git repository, so its history is kept outside it)" : ""}`,
      ...(flags.private ? ["History: kept out of your own refs and objects from now on, and moved out of them"] : []),
      ...planLines(plan, root),
    ];
    if (flags["dry-run"]) {
      ui.result(plan, () => lines);
      return;
    }
    await confirmPlan(ui, lines, flags.yes);
    const workspace = await openConfigured(host, true);
    // Before the hooks, so that no turn is recorded among the user's refs.
    const made = flags.private && (await import("../../core/upkeep/make-private")).makePrivate(workspace);
    const agents = await setUpAgents(workspace, adapters, flags.mcp ? "install-mcp" : "install");
    const failure = warmUp(workspace);
    const protection = queryProtection(workspace);
    ui.result({ agents, protection, private: made } satisfies SetupJson & { private?: MadePrivate }, () => [
      ...(made ? privateLines(made) : []),
      ...additionLines(agents, root),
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
    if (!workspace.repository.history.location.isPrivate) ui.hint(REFS_HINT);
  },
});
