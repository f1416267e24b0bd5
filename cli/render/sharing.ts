import type { SharingJson } from "../../core/transfer/share/json";
import type { ShareResult } from "../../core/transfer/share/outcome";
import type { PushPlan } from "../../core/transfer/share/push";
import type { Finding } from "../../core/transfer/share/scan";
import { quotePath } from "../../git/base/quote-path";
import type { Direction } from "../../git/remote/address";
import { count, cut, showBytes, table } from "../terminal/text";
import { inert, type Ui } from "../terminal/ui";

const TITLE_WIDTH = 50;

const FINDINGS: Record<Finding["kind"], string> = {
  credential: "a credential",
  ignored: "ignored by git",
  filtered: "plain text of a file that git filters",
};

function describe({ id, remoteId, status, turns, newTurns }: ShareResult, direction: Direction): string {
  const isPush = direction === "push";
  const news = count(newTurns, "new turn");
  const there = id === remoteId ? "" : ` (${remoteId} on the remote)`;
  switch (status) {
    case "new":
      return `new, ${count(turns, "turn")}`;
    case "updated":
      return (newTurns > 0 ? news : "updated") + there;
    case "up_to_date":
      return `up to date${there}`;
    case "ahead":
      return `${isPush ? "the remote" : "yours"} is ahead${there}`;
    case "forked":
      return isPush ? `diverged: goes as the fork ${remoteId}` : `diverged: a fork of ${remoteId}, ${news}`;
    case "deleted":
      return "deleted here, so left out";
    case "refused":
      return "refused";
  }
}

function showTitle(title: string): string {
  return cut(inert(title).replace(/\s+/g, " "), TITLE_WIDTH);
}

function showFindings(findings: readonly Finding[]): string[] {
  return table(
    findings.map(({ kind, path, line, where }) => [
      path === undefined ? "the conversation" : quotePath(path) + (line ? `:${line}` : ""),
      `${FINDINGS[kind]}, in ${where}`,
    ]),
  );
}

/** A row for each session, with what there is to say about it below. */
export function showSharedSessions({ colors }: Ui, parcels: readonly PushPlan[], direction: Direction): string[] {
  const rows = table(
    parcels.map((parcel) => {
      const { id, title, files, bytes = 0 } = parcel;
      const load = files && `sends ${count(files.length, "file")}, ${showBytes(bytes)}`;
      const name = showTitle(title);
      return [
        `  ${colors.cyan(id)}`,
        name,
        (parcel.mergedInto ? "merged fork: " : "") + describe(parcel, direction),
        colors.dim(load ?? ""),
      ];
    }),
  );
  return parcels.flatMap(({ findings = [], notes, error }, position) => {
    const reason = error && findings.length === 0 ? error.message.split("\n") : [];
    const warnings = [...showFindings(findings), ...reason].map((line) => colors.yellow(inert(line)));
    return [rows[position] ?? "", ...[...warnings, ...notes].map((line) => `    ${line}`)];
  });
}

/** Prints the result of a push or a fetch, and returns the exit status. */
export function reportSharing(ui: Ui, json: SharingJson, lines: () => string[]): number {
  const { error } = json;
  ui.result(json, lines);
  for (const fork of ui.isJson ? [] : json.sessions) {
    if (!fork.mergedInto || !fork.error) continue;
    const name = fork.title ? `${fork.id} "${showTitle(fork.title)}"` : fork.id;
    const leftOut = `The merged fork ${name} was left out, so blame may name the merge in place of its turns.`;
    ui.remark(`warning: ${leftOut} ${inert(fork.error.message)}\nhint: ${fork.error.hint}`);
  }
  if (error && !ui.isJson) ui.remark(`error: ${error.message}\nhint: ${error.hint}`);
  return error ? 1 : 0;
}
