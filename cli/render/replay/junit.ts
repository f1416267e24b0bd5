import { isFailure } from "../../../core/replay/check-turns";
import { journalFails, type SessionReport } from "../../../core/replay/verdict";
import { inert } from "../../terminal/ui";
import { evidenceOf, outputOf, resultWords, runWords } from "./checks";
import { sessionTitle, showVerdict } from "./journal";

interface Case {
  name: string;
  ms?: number;
  ending?: "failure" | "skipped";
  message: string;
  text: string;
}

/** XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
function escaped(text: string): string {
  return Bun.escapeHTML(inert(text.toWellFormed()).replace(/[\ufffe\uffff]/g, "\ufffd"));
}

function casesOf(report: SessionReport, isStrict: boolean): Case[] {
  const { replay, setup, results } = report;
  const failure = (hasFailed: boolean) => (hasFailed ? "failure" : undefined);
  const text = showVerdict(report).join("\n");
  const cases: Case[] = [
    { name: "Journal", ending: failure(journalFails(replay, isStrict)), message: "it does not replay", text },
  ];
  if (setup) {
    const ending = failure(setup.exitCode !== 0);
    cases.push({ name: "Set-up", ms: setup.durationMs, ending, message: runWords(setup), text: outputOf(setup) });
  }
  for (const result of results) {
    const { turn, status, run } = result;
    const ending = status === "no_snapshot" || status === "not_run" ? "skipped" : failure(isFailure(result));
    const name = `Turn ${turn.number}: ${turn.preview}`;
    cases.push({ name, ms: run?.durationMs, ending, message: resultWords(result), text: evidenceOf(result) });
  }
  return cases;
}

function totals(cases: readonly Case[]): string {
  const ended = (how: Case["ending"]) => cases.filter(({ ending }) => ending === how).length;
  const seconds = cases.reduce((sum, { ms = 0 }) => sum + ms, 0) / 1000;
  return `tests="${cases.length}" failures="${ended("failure")}" errors="0" skipped="${ended("skipped")}" time="${seconds}"`;
}

function caseXml(session: string, { name, ms = 0, ending, message, text }: Case): string {
  const body = ending ? `<${ending} message="${escaped(message)}">${escaped(text)}</${ending}>` : "";
  return `    <testcase classname="${escaped(session)}" name="${escaped(name)}" time="${ms / 1000}">${body}</testcase>`;
}

/** A suite for each session, with a case for its journal, its set-up and each live turn. */
export function junitXml(reports: readonly SessionReport[], isStrict: boolean): string {
  const suites = reports.map((report) => ({ replay: report.replay, cases: casesOf(report, isStrict) }));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="mendcode replay" ${totals(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap(({ replay, cases }) => [
      `  <testsuite name="${escaped(sessionTitle(replay))}" ${totals(cases)}>`,
      ...cases.map((it) => caseXml(`mendcode.${replay.head?.id}`, it)),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}
