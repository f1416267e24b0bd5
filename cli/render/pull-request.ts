/** A pull request's description as Markdown. */
import { headlineOf, paragraphsOf, shortened, summaryOf } from "../../core/ship/prose";
import type { Description, Step } from "../../core/ship/pull-request";
import { count } from "../terminal/text";
import { codeSpan, contained, literal } from "./export/markdown-text";

/** GitHub takes a description of up to 65,536 characters. These keep it below that. */
const MAX_STEPS = 40;
const MAX_CHECKS = 15;
const MAX_FILES = 8;
const PROSE_LENGTH = 24_000;

/** A mention would notify someone, and `fixes #1` would close an issue. In code they do neither. */
function withoutSummons(markdown: string): string {
  return markdown.replace(/(`+).*?\1|(?<![\w/`])(@[a-z\d][\w/-]*)|\b((?:clos|fix|resolv)\w* +#\d+)/gi, (whole, code) =>
    code ? whole : codeSpan(whole),
  );
}

function item(number: number, paragraphs: readonly string[]): string {
  const marker = `${number}. `;
  const text = withoutSummons(contained(paragraphs.join("\n\n")));
  return marker + text.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);
}

function fileList(paths: readonly string[]): string {
  const named = paths.slice(0, MAX_FILES).map((path) => codeSpan(shortened(path, 80)));
  return named.join(", ") + (paths.length > MAX_FILES ? ` and ${paths.length - MAX_FILES} more` : "");
}

function stepItem({ prompt, reply, files }: Step, number: number, room: number): string {
  const request = shortened(paragraphsOf(prompt).join(" ").replace(/\s+/g, " "), Math.min(500, room >> 1));
  const asked = `**Asked:** ${request || literal(headlineOf(prompt)) || "(no prompt)"}`;
  const [first, ...rest] = summaryOf(reply, Math.min(900, room >> 1));
  // A list has to start a line.
  const done = first === undefined ? [] : /^[-*\d|>]/.test(first) ? ["**Done:**", first] : [`**Done:** ${first}`];
  return item(number, [asked, ...done, ...rest, `**Files:** ${fileList(files)}`]);
}

function checkLines({ checks }: Description): string[] {
  if (checks.length === 0) return ["No test, lint or build command was recorded."];
  const results = { passed: "passed", failed: "**failed**", ran: "result not known" };
  return checks.slice(-MAX_CHECKS).map(({ command, result, summary, isStale }) => {
    const said = summary ? `. It printed ${codeSpan(summary)}` : "";
    return `- ${codeSpan(shortened(command, 200))}: ${results[result]}${said}${isStale ? ". Files changed after this run" : ""}`;
  });
}

export function pullRequestBody(description: Description): string {
  const { steps, otherFiles, unattributed } = description;
  const shown = steps.slice(0, MAX_STEPS);
  const others = [
    otherFiles.length > 0 && `No recorded turn changed ${fileList(otherFiles)}.`,
    unattributed > 0 && `${count(unattributed, "added line")} came from no recorded turn.`,
  ].filter(Boolean);
  const agents = [
    ...new Set(steps.flatMap(({ agent }) => (/^(?:run|mendcode)$/.test(agent) ? [] : literal(agent)))),
  ].join(", ");
  const blocks = [
    steps.length > 0 && "## What was asked and done",
    ...shown.map((step, at) => stepItem(step, at + 1, Math.floor(PROSE_LENGTH / shown.length))),
    steps.length > MAX_STEPS && `And ${count(steps.length - MAX_STEPS, "more turn")}.`,
    others.length > 0 && `## Other changes\n\n${others.join(" ")}`,
    `## Checks\n\n${checkLines(description).join("\n")}`,
    steps.length > 0 &&
      `<sub>From ${count(steps.length, "turn")} ${agents && `with ${agents}, `}recorded by mendcode.</sub>`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
