import { isAbsent } from "../../git/base/errors";
import { createPrivateRepository, discover } from "../../git/repository/discovery";
import { requireAdapter } from "../agents/registry";
import type { AgentAdapter, Reply, Signal } from "../agents/shared/adapter";
import { ourCommand } from "../agents/shared/our-command";
import { messageOf } from "../base/errors";
import { logFault, strayFaultsFolder } from "../base/faults";
import { RECORDING_VARIABLE, SENDING_VARIABLE } from "../base/variables";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import { agentBinding, bindingKey } from "../store/local";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";
import type { RunCommand } from "./in-agent";
import { isDenied, READ_ONLY } from "./read-only";
import { type HookOptions, SignalRecorder } from "./signal-recorder";

/** Records one hook event. It never throws: a fault is logged, for `status` to show. Returns where a turn has ended. */
export async function handleHook(
  host: Host,
  agent: string,
  readPayload: () => string,
  {
    announcesCalls,
    print,
    run,
  }: Pick<HookOptions, "announcesCalls"> & { print(output: string): void; run: RunCommand },
): Promise<Workspace | undefined> {
  let workspace: Workspace | undefined;
  try {
    const adapter = requireAdapter(agent);
    const signal = adapter.parseSignal(parsePayload(readPayload()), host.env);
    workspace = signal && (await workspaceFor(host, adapter, signal));
    if (!signal || !workspace || host.env[RECORDING_VARIABLE] === workspace.repository.root) return undefined;
    if (isDenied(workspace, adapter.name, signal)) {
      print(adapter.formatReply({ deny: READ_ONLY }));
      return undefined;
    }
    if (workspace.problem && signal.type === "prompt") {
      logFault(
        workspace.repository.cacheDir,
        host.now(),
        `The last valid config was used: ${workspace.problem.message}`,
      );
    }
    let replies: Reply[] = [];
    const reply = (answer: Reply) => void replies.push(answer);
    const options: HookOptions = { announcesCalls: announcesCalls || adapter.announcesCalls === true, reply };
    const hasThreads = signal.type === "prompt" && signal.text.includes("@thread:");
    // The threads' digests get at least half of what the agent passes on.
    const briefed = hasThreads ? { ...adapter, contextLimit: adapter.contextLimit / 2 } : adapter;
    const command = signal.type === "prompt" ? ourCommand(signal.text) : undefined;
    const mark = host.env[SENDING_VARIABLE];
    const driven = mark ? await import("./driven-signal") : undefined;
    const record = (runningTurns: RunningTurns) => {
      const recorder = new SignalRecorder(runningTurns, briefed, signal, options);
      if (mark && driven?.recordDrivenSignal(runningTurns, adapter, signal, mark, reply)) return;
      if (command) recorder.settle();
      else recorder.record();
    };
    const { refs } = workspace.repository;
    locked(workspace, (writer) => refs.batch(() => record(new RunningTurns(writer))));
    if (command) reply(await (await import("./in-agent")).answerCommand(workspace, adapter, signal, command, run));
    else if (hasThreads)
      replies = (await import("./hook-threads")).repliesWithThreads(workspace, adapter, signal, replies);
    // Only now that the batch is stored, so that nothing is sent twice.
    for (const answer of replies) print(adapter.formatReply(answer));
    return signal.type === "stop" ? workspace : undefined;
  } catch (error) {
    logFault(workspace?.repository.cacheDir ?? faultsFolder(host), host.now(), `hook ${agent}: ${messageOf(error)}`);
    return undefined;
  }
}

function parsePayload(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message would quote the payload.
    throw new Error(text.trim() ? "the payload is not valid JSON" : "the payload is empty");
  }
}

function faultsFolder({ cwd, env }: Host): string {
  try {
    const location = discover(cwd, env);
    return location ? `${location.commonDir}/mendcode` : strayFaultsFolder(env);
  } catch {
    return strayFaultsFolder(env);
  }
}

/**
 * The payload's `cwd` decides. But an agent's shell wanders, into a submodule or out of the project: a session that
 * is recorded where the agent started stays there, unless a prompt arrives in another worktree of that repository.
 */
async function workspaceFor(host: Host, adapter: AgentAdapter, signal: Signal): Promise<Workspace | undefined> {
  const find = (directory: string | undefined) => {
    try {
      return directory ? discover(directory, host.env) : undefined;
    } catch (error) {
      if (isAbsent(error) || (signal.startedIn && directory !== signal.startedIn)) return undefined;
      throw error;
    }
  };
  const isBound = ({ repository }: Workspace) =>
    agentBinding.read(repository, bindingKey(repository, adapter.name, signal.nativeId));
  const here = find(signal.cwd);
  const workspace = here && (await workspaceAt(host, here));
  const origin = signal.startedIn === signal.cwd ? here : find(signal.startedIn);
  if (origin && origin.root !== here?.root && !(workspace && isBound(workspace))) {
    const first = await workspaceAt(host, origin);
    const hasMoved = signal.type === "prompt" && origin.commonDir === here?.commonDir;
    if (!hasMoved && isBound(first)) return first;
  }
  return (
    workspace ??
    (signal.type === "prompt" ? workspaceAt(host, createPrivateRepository(signal.cwd, host.env)) : undefined)
  );
}
