import { UsageError } from "../framework/command";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function localDay(at: number | string, daysLater: number): number {
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

/** The time that `--since` or `--until` names. A day is local, and `--until` takes in the whole of it. */
export function boundOf(name: "since" | "until", text: string | undefined, now: number): number | undefined {
  if (text === undefined) return undefined;
  const end = name === "until" ? 1 : 0;
  const [, amount, unit = ""] = /^(\d+)([mhdw])$/.exec(text) ?? [];
  if (amount) return now - Number(amount) * (UNIT_MS[unit] ?? 0);
  if (text === "today" || text === "yesterday") return localDay(now, text === "today" ? end : end - 1);
  const [, day = "", time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/.exec(text) ?? [];
  const at = time ? Date.parse(`${day}T${time}`) : localDay(`${day}T12:00`, end);
  // JavaScript takes 30 February for a day in March.
  if (day && !Number.isNaN(at) && new Date(day).toISOString().startsWith(day)) return at;
  throw new UsageError(`--${name} takes a date such as 2026-03-14, today, or an age such as 2d, not "${text}".`);
}
