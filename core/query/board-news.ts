import type { Presence } from "../model/presence";

/** A session as the board last saw it. */
export interface Sighting {
  state: Presence["state"];
  /** When its latest question was asked. */
  askedAt?: number;
  /** The number of the newest turn that an agent has begun in it. */
  turn: number;
}

/** Whether it has asked something new, or has finished. A short turn may begin and end between two looks. */
export function isNews(before: Sighting, now: Sighting): boolean {
  if (now.state === "waiting") return now.askedAt !== before.askedAt;
  return now.state === "idle" && (before.state !== "idle" || now.turn > before.turn);
}
