/**
 * Rewinds the conversation in a running Codex. Codex kills any hook that is running when it reverts a thread, so the
 * hook starts a detached process, and that process asks for the revert.
 */

import { startInBackground } from "../../../git/base/background";
import type { Environment } from "../../../git/base/environment";
import { messageOf } from "../../base/errors";
import type { Signal } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { type Request, withDaemon } from "./daemon";
import { hasEnded } from "./log";
import { historyOf, noteOwnRevert } from "./rollouts";
import { turnStartedBy } from "./rows";
import { REWIND_EVENT } from "./signals";

const ANSWER_MS = 3000;
const REVERT_MS = 10_000;
const POLL_MS = 25;

async function statusOf(request: Request, threadId: string): Promise<unknown> {
  const { thread } = await request("thread/read", { threadId });
  return fieldsOf(fieldsOf(thread).status).type;
}

export async function rewind(
  { nativeId, log, cwd, promptId }: Signal,
  before: string,
  env: Environment,
): Promise<boolean> {
  if (!log || !promptId) return false;
  try {
    // A thread that the daemon has loaded is busy with the prompt that we are answering.
    if ((await withDaemon(env, ANSWER_MS, (request) => statusOf(request, nativeId))) !== "active") return false;
    const argv = [process.execPath, "hook", "codex", "--finish-rewind", nativeId, log, promptId, before];
    startInBackground(argv, { cwd, env });
    return true;
  } catch {
    return false;
  }
}

/** Waits for the turn of the user's `command` to end, and returns the turns that the revert dropped. */
async function revert(request: Request, threadId: string, log: string, command: string, beforeTurnId: string) {
  while ((await statusOf(request, threadId)) !== "idle" || !hasEnded(log, undefined)) await Bun.sleep(POLL_MS);
  const turns = historyOf(log)?.flatMap((row) => turnStartedBy(row) ?? []) ?? [];
  // Do not revert if a prompt has followed the command: it would be dropped too. The model was told of the undo.
  if (turns.at(-1) !== command || (await statusOf(request, threadId)) !== "idle") return [];
  await request("thread/revert", { threadId, beforeTurnId });
  const dropped = turns.slice(turns.indexOf(beforeTurnId));
  noteOwnRevert(log, threadId, dropped);
  return dropped;
}

export async function finishRewind([thread, log, command, before]: readonly string[], env: Environment): Promise<void> {
  if (!thread || !log || !command || !before) return;
  const outcome = await withDaemon(env, REVERT_MS, (request) => revert(request, thread, log, command, before)).then(
    (dropped) => ({ dropped }),
    (error) => ({ failure: messageOf(error) }),
  );
  const payload = { hook_event_name: REWIND_EVENT, session_id: thread, cwd: process.cwd(), ...outcome };
  Bun.spawnSync([process.execPath, "hook", "codex"], { env, stdin: Buffer.from(JSON.stringify(payload)) });
}
