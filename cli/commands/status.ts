import { type AgentHealth, worthShowing } from "../../core/query/agent-health";
import type { LockJson } from "../../core/query/lock-status";
import type { Status, StatusJson } from "../../core/query/status";
import { queryStatus } from "../../core/query/status";
import { repairAndOpen } from "../../core/record/open-session";
import { currentSessionId } from "../../core/store/local";
import { quotePath } from "../../git/base/quote-path";
import { discover } from "../../git/repository/discovery";
import { nameHolder } from "../../git/repository/lock";
import { command, openConfigured } from "../framework/command";
import { describeDiskUsage, describeLargeFiles } from "../render/disk-usage";
import { showPresence } from "../render/presence";
import { protectionRows } from "../render/protected";
import { count, showTime, table } from "../terminal/text";
import type { Colors } from "../terminal/ui";
import { inert } from "../terminal/ui";

const WORTH_NAMING_BYTES = 1 << 20;

function describeAgent({ state, problem, level }: AgentHealth): string {
  if (state === "recording") return level === "user" ? "recording, as in all your repositories" : "recording";
  if (state === "not_set_up" && problem) return `not recording: ${inert(problem)}`;
  if (state === "needs_approval") return `not recording yet. ${inert(problem ?? "")}`;
  if (state === "not_set_up") return "not set up; run `mendcode init`, or `init --global`";
  return `not recording: ${inert(problem ?? "")}; run \`mendcode init${level === "user" ? " --global" : ""}\``;
}

function describeLock({ holder, spooled }: LockJson): string {
  const waiting = spooled > 0 ? `; ${count(spooled, "hook event")} will be recorded once it is free` : "";
  return inert(`by ${nameHolder(holder ?? undefined)}${waiting}`);
}

function describeTurns({ turns, unreviewed }: StatusJson, undos: number): string {
  const parts = [`${turns} live`, unreviewed && `${unreviewed} unreviewed`, undos && `${count(undos, "undo")} to redo`];
  return parts.filter(Boolean).join(", ");
}

function statusLines({ json, undos, standbyGitDir, stranded }: Status, colors: Colors, now: number): string[] {
  const { directory, session, title = "", running, queue, state, agent, branch, worktree } = json;
  const rows = [
    [
      "Worktree",
      directory
        ? quotePath(directory)
        : "none yet, and no git repository; `mendcode init` or `mendcode run` starts recording here",
    ],
  ];
  if (json.private) rows.push(["History", `private, in ${quotePath(json.historyDir ?? "")}`]);
  if (standbyGitDir) rows.push(["Standby", quotePath(standbyGitDir)]);
  for (const note of stranded) rows.push(["Earlier", inert(note)]);
  if (directory && !json.snapshots) rows.push(["Snapshots", "off; only the conversation is recorded"]);
  if (directory) rows.push(["Session", session ? `${session}  ${inert(title)}` : "none yet"]);
  if (state) rows.push(["State", showPresence({ ...json, state }, now, colors)]);
  if (agent) rows.push(["Agent", inert(branch ? `${agent}, on branch ${branch}` : agent)]);
  if (worktree && worktree !== directory) rows.push(["Runs in", quotePath(worktree)]);
  if (session) rows.push(["Turns", describeTurns(json, undos)]);
  if (running) rows.push(["Running", `turn ${running.turn}, since ${showTime(running.at)}: ${inert(running.preview)}`]);
  if (queue)
    rows.push(["Queue", `${count(queue.prompts, "prompt")}${queue.held ? ", held until `mendcode queue send`" : ""}`]);
  if (json.lock) rows.push([colors.yellow("Locked"), describeLock(json.lock)]);
  if (json.watcher && json.snapshots)
    rows.push(["Watcher", json.watcher.watching ? "watching" : `not watching: ${inert(json.watcher.reason ?? "")}`]);
  if (json.resident) {
    const { pid, stopped } = json.resident;
    rows.push([
      "Resident",
      `process ${pid} ${stopped ? "is stopped, which slows hooks" : "stays to make hooks quick"}`,
    ]);
  }
  if (json.protection) rows.push(...protectionRows(json.protection));
  if (json.disk) {
    const hint = json.disk.basis === "counted_earlier" ? ". `mendcode doctor` counts again" : "";
    const [total, ...parts] = describeDiskUsage(json.disk);
    rows.push(["Disk", total + hint], ...parts.map((part) => ["", `  ${part}`]));
    for (const file of describeLargeFiles(json.disk, WORTH_NAMING_BYTES)) rows.push(["Large file", file]);
  }
  for (const health of worthShowing(json.agents)) rows.push([health.title, describeAgent(health)]);
  for (const { directory: other, agents } of json.unrecordedWorktrees ?? [])
    rows.push([
      colors.yellow("Unrecorded"),
      `${agents.join(", ")} in ${quotePath(other)}; run \`mendcode init\`, with --global for later ones too`,
    ]);
  for (const { at, message } of json.faults) rows.push([colors.red("Fault"), `${showTime(at)}  ${inert(message)}`]);
  return table(rows);
}

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode status"],
  async run({ host, ui, flags }) {
    const workspace = discover(host.cwd, host.env) && (await openConfigured(host));
    const name = flags.session ?? (workspace && currentSessionId(workspace.repository));
    const journal = workspace && name !== undefined ? repairAndOpen(workspace, name) : undefined;
    const status = await queryStatus(host, workspace, journal);
    ui.result(status.json, () => statusLines(status, ui.colors, host.now()));
  },
});
