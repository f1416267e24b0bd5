import { nameUpToFive } from "../../core/base/errors";
import { isWorthTelling, type ProtectedChangeJson, type WhyLeft } from "../../core/changes/protected";
import type { ProtectionJson } from "../../core/query/protection";
import { quotePath } from "../../git/base/quote-path";
import { count, showBytes, table } from "../terminal/text";
import type { Colors } from "../terminal/ui";

const MAX_ROWS = 40;

export const WHY_LEFT: Partial<Record<string, string>> = {
  added: "new and protected, so never removed",
  blocked: "protected, but what is in its way cannot be saved",
  changed: "protected and changed; needs --ignored",
  deleted: "protected; removing it needs --ignored",
  excluded: "held excluded files, which had no copy",
  expired: "its protected copy is no longer kept",
  large_log: "a log over 1 MiB, so not protected",
  not_yet: "had not been copied yet",
  occupied: "protected, but something else is in its place",
  over_limit: "past the limits of protect, so not all is copied",
  rebuildable: "can be rebuilt, so not protected",
  repository: "a repository of its own, so not protected",
  too_large: "too large to protect",
  unknown: "protected, and may be someone else's change",
  unreadable: "could not be read, so not protected",
} satisfies Record<WhyLeft, string>;

/** New files are left out: nothing is lost with them, and a running program makes many. */
export function showProtectedChanges(all: readonly ProtectedChangeJson[], { dim }: Colors): string[] {
  const changes = all.filter(({ status }) => status !== "added");
  const rows = changes
    .slice(0, MAX_ROWS)
    .map(({ path, status, unprotected }) => [
      ` ${status.padEnd(8)}`,
      quotePath(path),
      dim(WHY_LEFT[unprotected ?? ""] ?? "protected"),
    ]);
  return [
    ...table(rows),
    ...(changes.length > MAX_ROWS ? [` and ${changes.length - MAX_ROWS} more (--json lists all)`] : []),
  ];
}

/** A few words for a turn's row: `protected .env deleted`, `3 protected files changed`. */
export function remarkOnProtected(changes: readonly ProtectedChangeJson[]): string[] {
  const {
    deleted = [],
    emptied = [],
    modified = [],
  } = Object.groupBy(changes.filter(isWorthTelling), ({ status }) => status);
  const say = (files: readonly ProtectedChangeJson[], verb: string) => {
    if (files.length > 1) return [`${files.length} protected files ${verb}`];
    return files.map(({ path }) => `protected ${quotePath(path)} ${verb}`);
  };
  return [...say(deleted, "deleted"), ...say(emptied, "emptied"), ...say(modified, "changed")];
}

/** Rows of a label and a text. */
export function protectionRows({ enabled, files, bytes, examples, unprotected }: ProtectionJson): string[][] {
  if (!enabled) return [["Protected", "off; undo cannot bring back ignored files"]];
  const named = nameUpToFive(examples.map(quotePath));
  const rows = [
    ["Protected", files > 0 ? `${count(files, "ignored file")}, ${showBytes(bytes)}: ${named}` : "no ignored files"],
  ];
  const row = (label: string, reasons: readonly string[], advice = "") => {
    const paths = unprotected.filter(({ reason }) => reasons.includes(reason));
    const names = paths.map(({ path, bytes }) => quotePath(path) + (bytes ? ` (${showBytes(bytes)})` : ""));
    if (names.length > 0) rows.push([label, nameUpToFive(names) + advice]);
  };
  row("Too large", ["too_large"], "; raise protect.fileSize");
  row("Too many", ["over_limit"], "; raise protect.files or protect.totalSize");
  row("Uncopied", ["unreadable", "not_yet", "large_log"]);
  row("Left out", ["rebuildable"], ", which can be rebuilt");
  return rows;
}
