import { showDuration } from "../../cli/terminal/text";

/** The server leaves a path as it is, since it goes back in addresses. */
export function shownPath(path: string): string {
  return path.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function folderName(path: string): string {
  return shownPath(path.split("/").findLast(Boolean) ?? path);
}

export function titleOr(title: string, id: string): string {
  return title || `Session ${id.slice(0, 6)}`;
}

const DAY_MS = 86_400_000;

export function ago(at: number, now: number): string {
  const age = now - at;
  if (age < 60_000) return "just now";
  if (age < DAY_MS) return `${showDuration(age).replace(/h \d+m$/, "h")} ago`;
  return age < 14 * DAY_MS
    ? `${Math.floor(age / DAY_MS)}d ago`
    : new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
}
