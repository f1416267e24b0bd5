/** What `push` and `fetch` print with `--json`. */

import type { ShareResult } from "./outcome";
import type { PushPlan } from "./push";

export interface SharingJson<Session extends ShareResult = ShareResult> {
  remote: string;
  url: string;
  /** Only for a push. */
  dryRun?: boolean;
  /** Those that went through are listed even if another was refused. */
  sessions: Session[];
  /** The first refusal of a session that was asked for. */
  error?: ShareResult["error"];
}

interface NamedRemote {
  label: string;
  url: string;
}

function firstError(sessions: readonly ShareResult[]): ShareResult["error"] {
  const [first, ...others] = sessions.filter(({ error, mergedInto }) => error && !mergedInto);
  if (!first?.error) return undefined;
  const noun = others.length === 1 ? "session" : "sessions";
  const more = others.length > 0 ? ` ${others.length} more ${noun} failed too.` : "";
  return { ...first.error, message: `Session ${first.id}: ${first.error.message}${more}` };
}

export function fetchJson({ label, url }: NamedRemote, sessions: ShareResult[]): SharingJson {
  return { remote: label, url, sessions, error: firstError(sessions) };
}

export type PushJson = SharingJson<Omit<PushPlan, "updates">>;

export function pushJson({ label, url }: NamedRemote, pushed: readonly PushPlan[], dryRun?: boolean): PushJson {
  const sessions = pushed.map(({ updates: _, ...session }) => session);
  return { remote: label, url, dryRun, sessions, error: firstError(sessions) };
}
