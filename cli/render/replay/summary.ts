/** A Markdown summary for a pull request. Recorded text is always code there, so it can neither link nor mention. */

import { isFailure, type TurnResult } from "../../../core/replay/check-turns";
import { fails, type SessionReport } from "../../../core/replay/verdict";
import { withoutSecrets } from "../../../core/secrets/unnumbered";
import { count } from "../../terminal/text";
import { inert } from "../../terminal/ui";
import { type Conclusion, conclusions, resultWords, runTime } from "./checks";
import { findings, sessionTitle } from "./journal";

/** A comment on GitHub holds 65,536 characters. */
const MAX_ROWS = 50;

export interface Subject {
  branch?: string;
  exec?: string;
  onto?: string;
}

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function code(text: string): string {
  const line = inert(text).replace(/\s+/g, " ").trim() || "(none)";
  return line.includes("`") ? `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}` : `\`${line}\``;
}

function block(text: string): string {
  return `${fenceFor(text, 3)}text\n${text}\n${fenceFor(text, 3)}`;
}

function turnTable(results: readonly TurnResult[]): string {
  const start = Math.max(0, Math.min(results.findIndex(isFailure) - 5, results.length - MAX_ROWS));
  const rows = results.slice(start, start + MAX_ROWS).map((result) => {
    const words = isFailure(result) ? `**${resultWords(result)}**` : resultWords(result);
    const prompt = code(result.turn.preview).replaceAll("|", "\\|");
    return `| ${result.turn.number} | ${words} | ${runTime(result.run)} | ${prompt} |`;
  });
  const more =
    results.length > rows.length ? ["", `${count(results.length - rows.length, "more turn")} not shown.`] : [];
  return ["| Turn | Result | Time | Prompt |", "|--:|---|--:|---|", ...rows, ...more].join("\n");
}

function conclusionText({ headline, prompt, evidence }: Conclusion): string[] {
  return [`**${headline}**${prompt ? `: ${code(prompt)}` : ""}`, ...(evidence ? [block(evidence)] : [])];
}

function section(report: SessionReport): string[] {
  const { replay, results } = report;
  const found = findings(report).slice(0, MAX_ROWS);
  return [
    `### ${code(sessionTitle(replay))}`,
    `${replay.applied} entries applied, ${replay.skipped.length} skipped. ` +
      `Folds agree: ${replay.deterministic ? "yes" : "no"}. Matches the live session: ${replay.liveMatch}.`,
    ...(found.length > 0 ? [block(inert(found.join("\n")))] : []),
    ...conclusions(report).flatMap(conclusionText),
    ...(results.length > 0 ? [turnTable(results)] : []),
  ];
}

export function markdownSummary(reports: readonly SessionReport[], subject: Subject, isStrict: boolean): string {
  const failed = reports.filter((report) => fails(report, isStrict)).length;
  const sessions = count(reports.length, "session");
  const unfailed = reports.length > 0 ? `${sessions} passed` : sessions;
  const verdict = failed > 0 ? `${failed} of ${sessions} failed` : unfailed;
  const facts = Object.entries({ Branch: subject.branch, Check: subject.exec, Onto: subject.onto }).flatMap(
    ([name, value]) => (value === undefined ? [] : [`${name}: ${code(withoutSecrets(value))}`]),
  );
  const parts = [`## mendcode replay: ${verdict}`, facts.join(" · "), ...reports.flatMap(section)];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
