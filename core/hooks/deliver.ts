/** Records a signal in each worktree that it concerns, be it as it comes or from the spool. */
import { requireAgent } from "../agents/registry";
import type { Recorder, Reply, Signal } from "../agents/shared/adapter";
import { ourCommand } from "../agents/shared/our-command";
import { logFault } from "../base/faults";
import { RunningTurns } from "../record/running-turns";
import type { Told } from "../resident/protocol";
import type { LockedWorkspace } from "../store/workspace";
import { deliveriesOf } from "./across-worktrees";
import type { Receipt, SignalEvent } from "./event";
import { isDenied, READ_ONLY } from "./read-only";
import { type Hook, recordCommandPrompt, recordSignal } from "./recorder";

export function commandIn(signal: Signal): string[] | undefined {
  return signal.type === "prompt" && !signal.isOnItsWay ? ourCommand(signal.text) : undefined;
}

export function mentionsThreads(signal: Signal): boolean {
  return signal.type === "prompt" && signal.text.includes("@thread:");
}

/** How many characters a briefing may take. The digests of threads get at least half of what the agent passes on. */
export function briefingRoom({ contextLimit }: Recorder, signal: Signal): number {
  return mentionsThreads(signal) ? contextLimit / 2 : contextLimit;
}

async function recordIn(writer: LockedWorkspace, hook: Hook): Promise<Reply | undefined> {
  const { repository, host, problem } = writer;
  const { adapter, signal, sending: mark } = hook;
  if (!hook.spooled && isDenied(writer, adapter.name, signal)) return { deny: READ_ONLY };
  if (problem && signal.type === "prompt")
    logFault(repository.cacheDir, host.now(), `The last valid config was used: ${problem.message}`);
  const command = commandIn(signal);
  const sending = mark ? await import("./driven-signal") : undefined;
  const told = repository.refs.batch((): Told | undefined => {
    const runningTurns = new RunningTurns(writer);
    const driven = mark && sending?.recordDrivenSignal(runningTurns, hook, mark);
    if (driven) return driven;
    if (!command) return recordSignal(runningTurns, hook);
    recordCommandPrompt(runningTurns, hook);
    return undefined;
  });
  if (told?.warnings?.length) return { warning: told.warnings.join("\n") };
  let context = told?.context;
  if (mentionsThreads(signal) && !command && !hook.spooled)
    context = (await import("./hook-threads")).addThreads(writer, adapter, signal, context);
  return context ? { context } : undefined;
}

/** Returns what the agent is to be told. */
export async function deliver(
  writer: LockedWorkspace,
  event: SignalEvent,
  receipt?: Receipt,
): Promise<Reply | undefined> {
  const adapter = requireAgent(event.agent);
  const hook: Hook = { ...event, adapter, receipt, room: briefingRoom(adapter, event.signal) };
  let reply: Reply | undefined;
  for (const { workspace, signal } of await deliveriesOf(writer, hook))
    reply = (await recordIn(workspace, { ...hook, signal })) ?? (reply && "warning" in reply ? reply : undefined);
  return reply;
}
