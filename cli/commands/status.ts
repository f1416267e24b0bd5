import { type AgentHealth, agentHealth, worthShowing } from "../../core/agents/health";
import { hasRunner, readQueue } from "../../core/drive/queue-state";
import { readFaults, strayFaultsFolder } from "../../core/faults";
import { openSession } from "../../core/history/open-session";
import { titleOf } from "../../core/model/state";
import { currentSessionId } from "../../core/store/local";
import { discover } from "../../git/discovery";
import { command, openConfigured } from "../command";
import { count, showPath, showTime, table } from "../render/text";
import { inert } from "../ui";

const RECENT_MS = 7 * 86_400_000;

function describeAgent({ state, problem }: AgentHealth): string {
  if (state === "recording") return "recording";
  if (state === "needs_approval") return `not recording yet. ${inert(problem ?? "")}`;
  return `${state === "broken" ? `not recording: ${inert(problem ?? "")}` : "not set up"}; run \`mendcode init\``;
}

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode status"],
  async run({ host, ui, flags }) {
    const workspace = discover(host.cwd, host.env) && (await openConfigured(host));
    const repository = workspace?.repository;
    const name = flags.session ?? (repository && currentSessionId(repository));
    const head = workspace && name !== undefined ? openSession(workspace, name).head : undefined;
    const agents = workspace ? await agentHealth(workspace) : [];
    const folders = [strayFaultsFolder(host.env), ...(repository ? [repository.cacheDir] : [])];
    const faults = folders
      .flatMap(readFaults)
      .filter(({ at }) => host.now() - at < RECENT_MS)
      .sort((a, b) => a.at - b.at)
      .slice(-5);
    const running = head?.running && {
      turn: head.running.number,
      at: head.running.at,
      agent: head.running.agent,
      preview: head.running.preview,
    };
    const stored = repository && head && readQueue(repository, head.id);
    const queue = stored?.entries.length ? { prompts: stored.entries.length, held: !hasRunner(stored) } : undefined;
    const json = {
      directory: repository?.root ?? null,
      gitDir: repository?.location.commonDir ?? null,
      snapshots: workspace?.config.snapshot.enabled ?? false,
      session: head?.id ?? null,
      ...(head && {
        title: titleOf(head),
        turns: head.liveTurns,
        turn: head.last || null,
        canRedo: head.redo.length > 0,
        usage: head.usage,
      }),
      running: running ?? null,
      queue,
      agents,
      faults,
    };
    ui.result(json, () => {
      const rows = [
        [
          "Worktree",
          repository ? showPath(repository.root) : "none yet; `mendcode init` or `mendcode run` starts recording here",
        ],
      ];
      if (repository?.location.isPrivate) rows.push(["History", showPath(repository.location.gitDir)]);
      if (workspace && !json.snapshots) rows.push(["Snapshots", "off; only the conversation is recorded"]);
      if (workspace) rows.push(["Session", head ? `${head.id}  ${inert(titleOf(head))}` : "none yet"]);
      if (head)
        rows.push([
          "Turns",
          `${head.liveTurns} live${head.redo.length > 0 ? `, ${count(head.redo.length, "undo")} to redo` : ""}`,
        ]);
      if (running)
        rows.push(["Running", `turn ${running.turn}, since ${showTime(running.at)}: ${inert(running.preview)}`]);
      if (queue)
        rows.push([
          "Queue",
          `${count(queue.prompts, "prompt")}${queue.held ? ", held until `mendcode queue send`" : ""}`,
        ]);
      for (const agent of worthShowing(agents)) rows.push([agent.title, describeAgent(agent)]);
      for (const { at, message } of faults) rows.push([ui.colors.red("Fault"), `${showTime(at)}  ${inert(message)}`]);
      return table(rows);
    });
  },
});
