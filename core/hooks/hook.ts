import { parseShallow } from "../../git/base/nesting";
import { ownPath } from "../../git/platform/paths";
import { discover } from "../../git/repository/discovery";
import { callerOf, requireAgent } from "../agents/registry";
import type { Recorder, Reply, Signal } from "../agents/shared/adapter";
import { messageOf } from "../base/errors";
import { logFault, strayFaultsFolder } from "../base/faults";
import { RECORDING_VARIABLE, SENDING_VARIABLE } from "../base/variables";
import type { HookOptions } from "../resident/protocol";
import { hasSpool } from "../store/spool";
import type { Host, Workspace } from "../store/workspace";
import { hasOwnHooks, isGuest, isSetUpItself, isTakenByTwin } from "./both-levels";
import { commandIn, deliver, mentionsThreads } from "./deliver";
import type { Receipt, SignalEvent } from "./event";
import { lockedInTime } from "./hook-lock";
import { globalWorkspaceFor, workspaceFor } from "./hook-workspace";
import type { RunCommand } from "./in-agent";

export interface HookCall extends HookOptions {
  readPayload(): string;
  print(output: string): void;
  run: RunCommand;
  /** For a hook that one process may have to finish for another. */
  receipt?: Receipt;
  /** Set in the resident process. It leaves to the hook all but the routine work in its own worktree. */
  resident?: { root: string; decline(): undefined };
}

/** By the command typed at the agent's prompt, for those that need the lock. */
const REFUSALS: Record<string, string> = {
  undo: "Nothing was undone.",
  redo: "Nothing was redone.",
  fork: "No fork was made.",
  label: "Nothing was labelled.",
};

/** Records a signal, and returns what the agent is to be told. */
async function recordAndAnswer(
  workspace: Workspace,
  adapter: Recorder,
  signal: Signal,
  { announcesCalls, run, receipt, resident }: HookCall,
): Promise<Reply | undefined> {
  const { repository, host } = workspace;
  const event: SignalEvent = {
    kind: "signal",
    agent: adapter.name,
    signal,
    announcesCalls: announcesCalls || adapter.announcesCalls === true,
    receivedAt: host.now(),
    sending: host.env[SENDING_VARIABLE],
  };
  const command = commandIn(signal);
  // These cannot be answered from the spool, so they wait for it to be recorded.
  const outwaitsSpool = command !== undefined || mentionsThreads(signal);
  if (outwaitsSpool && hasSpool(repository)) (await import("./spool-event")).startDrain(workspace);
  const patience = outwaitsSpool ? "outwaits_spool" : resident ? "brief" : "usual";
  const delivered = await lockedInTime(workspace, (writer) => deliver(writer, event, receipt), patience);
  if (!delivered && resident) return resident.decline();
  let reply = delivered?.result;
  if (!delivered) {
    const { spoolSignal, lockedOut } = await import("./spool-signal");
    reply = await spoolSignal(workspace, adapter, event);
    const refusal = REFUSALS[command?.[0] ?? ""];
    if (refusal) return { answer: `${refusal} ${lockedOut(workspace)}` };
  }
  return command ? (await import("./in-agent")).answerCommand(workspace, adapter, signal, command, run) : reply;
}

/** Records one hook event. It never throws: a fault is logged, for `status` to show. */
export async function handleHook(host: Host, call: HookCall): Promise<void> {
  let workspace: Workspace | undefined;
  try {
    const installed = requireAgent(call.agent);
    const text = call.readPayload();
    const payload = parsePayload(text);
    const adapter = callerOf(installed, payload, host.env);
    const parsed = adapter?.parseSignal(payload, host.env);
    if (!adapter || !parsed) return;
    const signal = withOwnPaths(parsed);
    const { resident } = call;
    if (resident && !isRoutine(signal, host)) return resident.decline();
    const found = call.isGlobal
      ? await globalWorkspaceFor(host, adapter.name, signal, installed.name)
      : await workspaceFor(host, adapter.name, signal);
    if (typeof found === "string") {
      if (commandIn(signal) && !hasOwnHooks(host, installed, adapter, signal))
        call.print(adapter.formatReply({ answer: `Nothing was done. mendcode does not record here: ${found}.` }));
      return;
    }
    workspace = found;
    if (!workspace || host.env[RECORDING_VARIABLE] === workspace.repository.root) return;
    if (resident && (resident.root !== workspace.repository.root || !workspace.config.resident))
      return resident.decline();
    if (isTakenByTwin(workspace, installed, adapter, { isGlobal: call.isGlobal, payload: text, signal })) return;
    if (signal.type === "question" || signal.type === "answer") {
      (await import("./question")).handleQuestion(workspace, adapter.name, signal);
      return;
    }
    // A guest may read Claude Code's matchers by other rules, and then run none of its hooks for calls.
    const announcesCalls =
      call.announcesCalls && (adapter === installed || isGuest(installed) || isSetUpItself(workspace, adapter));
    const reply = await recordAndAnswer(workspace, adapter, signal, { ...call, announcesCalls });
    // Only once the journal or the spool says that it was sent, so that nothing is sent twice.
    if (reply) call.print(adapter.formatReply(reply));
  } catch (error) {
    const folder = workspace?.repository.cacheDir ?? faultsFolder(host);
    logFault(folder, host.now(), `hook ${call.agent}: ${messageOf(error)}`);
  }
}

/** The others start processes below the agent, take long, or could not be done again after a crash. */
function isRoutine(signal: Signal, { env }: Host): boolean {
  if (env[SENDING_VARIABLE] && signal.conversation) return false;
  return signal.type !== "question" && signal.type !== "answer" && !commandIn(signal) && !mentionsThreads(signal);
}

function withOwnPaths(signal: Signal): Signal {
  const { cwd, startedIn, log } = signal;
  return { ...signal, cwd: ownPath(cwd), startedIn: startedIn && ownPath(startedIn), log: log && ownPath(log) };
}

function parsePayload(text: string): unknown {
  try {
    return parseShallow(text);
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
