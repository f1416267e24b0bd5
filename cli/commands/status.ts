import { readFaults, strayFaultsFolder } from "../../core/base/faults";
import { titleOf } from "../../core/model/state";
import { type AgentHealth, agentHealth, worthShowing } from "../../core/query/agent-health";
import { openSession } from "../../core/record/open-session";
import { currentSessionId } from "../../core/store/local";
import { hasRunner, readQueue } from "../../core/store/queue-state";
import { quotePath } from "../../git/base/quote-path";
import { discover } from "../../git/repository/discovery";
import { command, openConfigured } from "../framework/command";
import { count, showTime, table } from "../terminal/text";
import { inert } from "../terminal/ui";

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
    const state = workspace && name !== undefined ? openSession(workspace, name).state : undefined;
    const agents = workspace ? await agentHealth(workspace) : [];
    const folders = [strayFaultsFolder(host.env), ...(repository ? [repository.cacheDir] : [])];
    const faults = folders
      .flatMap(readFaults)
      .filter(({ at }) => host.now() - at < RECENT_MS)
      .sort((a, b) => a.at - b.at)
      .slice(-5);
    const running = state?.running && {
      turn: state.running.number,
      at: state.running.at,
      agent: state.running.agent,
      preview: state.running.preview,
    };
    const stored = repository && state && readQueue(repository, state.id);
    const queue = stored?.entries.length ? { prompts: stored.entries.length, held: !hasRunner(stored) } : undefined;
    const json = {
      directory: repository?.root ?? null,
      gitDir: repository?.location.commonDir ?? null,
      snapshots: workspace?.config.snapshot.enabled ?? false,
      session: state?.id ?? null,
      ...(state && {
        title: titleOf(state),
        turns: state.liveTurns,
        turn: state.last || null,
        canRedo: state.redo.length > 0,
        usage: state.usage,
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
          repository ? quotePath(repository.root) : "none yet; `mendcode init` or `mendcode run` starts recording here",
        ],
      ];
      if (repository?.location.isPrivate) rows.push(["History", quotePath(repository.location.gitDir)]);
      if (workspace && !json.snapshots) rows.push(["Snapshots", "off; only the conversation is recorded"]);
      if (workspace) rows.push(["Session", state ? `${state.id}  ${inert(titleOf(state))}` : "none yet"]);
      if (state)
        rows.push([
          "Turns",
          `${state.liveTurns} live${state.redo.length > 0 ? `, ${count(state.redo.length, "undo")} to redo` : ""}`,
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
