import { preview } from "../../../core/base/text";
import type { DocumentItem } from "../../../core/model/session-document";
import type { SessionExport } from "../../../core/transfer/export/session";
import type { ExportedChange, ExportedTurn } from "../../../core/transfer/export/turn";
import { subAgentFacts, subAgentTitle } from "../sub-agent";
import { codeSpan, contained, fenced, fencedPieces, literal, quoted } from "./markdown-text";
import {
  attachmentNames,
  callOf,
  changeFlags,
  colophon,
  itemFlags,
  sessionFacts,
  TRUNCATED,
  titleText,
  turnFacts,
  turnFlags,
} from "./words";

/** An empty block is skipped. */
function joined(blocks: readonly string[]): string {
  return blocks.map((block) => block && `${block}\n\n`).join("");
}

function aside(flags: readonly string[]): string {
  return flags.length > 0 ? ` (${literal(flags.join(", "))})` : "";
}

function callBlocks(item: DocumentItem): string[] {
  const { name, gist, fields } = callOf(item);
  const input = fields
    .filter(([, text]) => text !== gist)
    .map(([key, text]) => `${key}:${text.includes("\n") ? "\n" : " "}${text.trimEnd()}`);
  return [
    `**Tool: ${literal(name)}**${gist && ` ${codeSpan(gist)}`}${aside(itemFlags(item))}`,
    input.length > 0 ? fenced(input.join("\n")) : "",
    item.text.trim() && fenced(item.text, "text"),
  ];
}

const SPEAKERS = new Map([
  ["user_message", "User"],
  ["reasoning", "Thinking"],
  ["notice", "Notice"],
]);
const SPEAKERS_IN_SUB_AGENT = new Map([...SPEAKERS, ["user_message", "Task"]]);

function itemBlocks(item: DocumentItem, speakers = SPEAKERS): string[] {
  const { kind, text, source } = item;
  const heading = (speaker: string) => `**${speaker}**${aside(itemFlags(item))}`;
  if (kind === "tool") return callBlocks(item);
  if (kind === "user_message" && source === "shell") return [heading("User, in the shell"), fenced(text, "sh")];
  if (kind === "agent_message") return [heading("Agent"), contained(text)];
  const speaker = speakers.get(kind) ?? literal(preview(kind) || "?");
  return [heading(speaker), text.trim() && quoted(contained(text))];
}

function* changeText(change: ExportedChange): Generator<string> {
  const { path, additions, deletions, binary, diff } = change;
  const counts = binary ? "" : ` +${additions} −${deletions}`;
  yield joined([`${codeSpan(path)}${counts}${aside(changeFlags(change))}`]);
  if (!diff) return;
  yield* fencedPieces(diff, "diff");
  yield "\n\n";
}

function turnBlocks(turn: ExportedTurn): string[] {
  const { number, label, items, subAgents = [], error, changes = [] } = turn;
  return [
    `## Turn ${number}${label ? `: ${literal(label)}` : ""}${aside(turnFlags(turn))}`,
    literal(turnFacts(turn).join(" · ")),
    ...items.flatMap((item) => [
      ...itemBlocks(item),
      ...attachmentNames(item).map((name) => `Attached: ${literal(name)}`),
    ]),
    error ? `**Error** ${codeSpan(error.code)}\n\n${fenced(error.message, "text")}` : "",
    ...subAgents.flatMap((log, position) => [
      `### ${literal(subAgentTitle(log, position + 1))}`,
      literal(subAgentFacts(log).join(" · ")),
      ...log.items.flatMap((item) => itemBlocks(item, SPEAKERS_IN_SUB_AGENT)),
    ]),
    changes.length > 0 ? "### Changed files" : "",
  ];
}

export function* markdownDocument(session: SessionExport): Generator<string> {
  const { header } = session;
  yield joined([`# ${literal(titleText(header))}`, literal(sessionFacts(header).join(" · "))]);
  for (const turn of session.turns()) {
    yield joined(turnBlocks(turn));
    for (const change of turn.changes ?? []) yield* changeText(change);
  }
  yield `---\n\n${colophon(header)}${session.truncated ? ` ${TRUNCATED}` : ""}\n`;
}
