/** How the user's command fared on each turn, in words. */

import { nameUpToFive } from "../../../core/base/errors";
import type { Run } from "../../../core/base/shell";
import { isFailure, type TurnChecks, type TurnResult } from "../../../core/replay/check-turns";
import { quotePath } from "../../../git/base/quote-path";
import { count, cut, indent, showDuration } from "../../terminal/text";
import { type Colors, inert } from "../../terminal/ui";

const WORDS = { conflict: "conflicts", applied: "applies", no_snapshot: "no snapshot", not_run: "not run" };

export function runWords({ exitCode, timedOut }: Run): string {
  if (timedOut) return "timed out";
  return exitCode === 0 ? "passed" : `failed (${exitCode})`;
}

export function resultWords({ status, run }: TurnResult): string {
  if (run) return runWords(run);
  return status === "passed" || status === "failed" ? status : WORDS[status];
}

export function runTime(run: Run | undefined): string {
  if (!run) return "";
  return run.durationMs < 9950 ? `${(run.durationMs / 1000).toFixed(1)}s` : showDuration(run.durationMs);
}

export function outputOf({ output }: Run): string {
  return inert(Bun.stripANSI(output)).trimEnd();
}

/** The command's output, or the paths that conflict. */
export function evidenceOf({ run, conflicts = [] }: TurnResult): string {
  return run ? outputOf(run) : inert(conflicts.map(({ path, kind }) => `${quotePath(path)} (${kind})`).join("\n"));
}

/** Lines are printed as they come, so the columns have set widths. */
export function showResult(result: TurnResult, width: number | undefined, { red, green, dim }: Colors): string[] {
  const { turn, status, run, droppedEdits } = result;
  const unfailed = status === "passed" || status === "applied" ? green : dim;
  const paint = isFailure(result) ? red : unfailed;
  const cells = [String(turn.number).padStart(4), paint(resultWords(result).padEnd(12)), runTime(run).padStart(5)];
  const line = [...cells, inert(turn.preview)].join("  ");
  const dropped = droppedEdits && `left out, as they conflict: edits to ${nameUpToFive(droppedEdits.map(quotePath))}`;
  return [...(dropped ? [dim(`      ${inert(dropped)}`)] : []), width ? cut(line, width) : line];
}

export interface Conclusion {
  headline: string;
  prompt?: string;
  evidence?: string;
}

export function setupFailure(setup: Run | undefined): Conclusion | undefined {
  if (!setup?.exitCode) return undefined;
  return { headline: `The set-up ${runWords(setup)}, so no turn was checked.`, evidence: outputOf(setup) };
}

/** The first turn that failed and the one that conflicts, or else that none did. */
export function conclusions({ setup, results }: TurnChecks): Conclusion[] {
  const failedSetup = setupFailure(setup);
  if (failedSetup) return [failedSetup];
  const having = (wanted: TurnResult["status"]) => results.filter(({ status }) => status === wanted);
  const firsts = [...having("failed").slice(0, 1), ...having("conflict")].map((result) => ({
    headline: `First ${result.conflicts ? "conflict" : "failure"}: turn ${result.turn.number}`,
    prompt: result.turn.preview,
    evidence: evidenceOf(result),
  }));
  if (firsts.length > 0) return firsts;
  const passed = having("passed").length;
  const applied = having("applied").length;
  const skipped = having("no_snapshot").length;
  const done = passed > 0 ? `${count(passed, "turn")} passed.` : applied > 0 && `${count(applied, "turn")} applied.`;
  const left = skipped > 0 && `${count(skipped, "turn")} had no snapshot to check.`;
  return done || left ? [{ headline: [done, left].filter(Boolean).join(" ") }] : [];
}

export function showConclusion({ headline, prompt, evidence }: Conclusion, { bold }: Colors): string[] {
  return ["", bold(headline) + (prompt ? `: ${inert(prompt)}` : ""), ...(evidence ? indent(evidence) : [])];
}
