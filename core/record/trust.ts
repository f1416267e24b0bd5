/**
 * When a turn's snapshots take a watcher's word. A write can send no event, so every file is still checked between the
 * prompt and the first call, and between the last call and the end. The watcher does that while the model thinks.
 */
import type { Trust } from "../../git/snapshot/policy";
import type { Activity } from "../model/calls";

/** Only for a turn that writes nothing until a call of it has been announced. */
export const TRUST_AT_PROMPT: Trust = { survey: "begin" };

export const TRUST_DURING_CALL: Trust = {};

/** Any call may prove to be the last. */
export const TRUST_AFTER_CALL: Trust = { survey: "begin" };

export function trustBeforeCall({ lead }: Activity): Trust {
  return lead === undefined ? { survey: "finish" } : {};
}

/** None unless all the turn's calls were announced and have ended, and none has left a process behind. */
export function trustAtEnd({ watch, open, hasBackground, leftRunning }: Activity): Trust | undefined {
  return watch === "calls" && open.length === 0 && !hasBackground && !leftRunning ? { survey: "finish" } : undefined;
}
