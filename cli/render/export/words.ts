import { PREVIEW_LENGTH, preview } from "../../../core/base/text";
import type { DocumentItem } from "../../../core/model/session-document";
import { tokensIn } from "../../../core/model/transcript";
import { ownName } from "../../../core/store/attachments";
import type { Header } from "../../../core/transfer/export/session";
import type { ExportedChange, ExportedTurn } from "../../../core/transfer/export/turn";
import { showBytes, showDuration, showTokens } from "../../terminal/text";
import { gist } from "../agent-text";

const DOUBTS: Record<string, string> = { foreign: "changed by another session", git: "changed by git" };

export const TRUNCATED = "This export is truncated: some content was cut or left out.";

function present(...facts: (string | false | undefined)[]): string[] {
  return facts.filter((fact): fact is string => Boolean(fact));
}

/** In UTC, since the reader may be anywhere. */
function showUtc(at: number): string {
  return `${new Date(at).toJSON()?.slice(0, 16).replace("T", " ") ?? "?"} UTC`;
}

export function titleText({ title, sessionId }: Header): string {
  const line = preview(title) || `Session ${sessionId}`;
  // A first prompt that stands in for a title was cut wherever its preview ended.
  return Array.from(line).length < PREVIEW_LENGTH ? line : `${line.replace(/ \S{0,20}$/, "")}…`;
}

export function sessionFacts({ sessionId, directory, createdAt, tags = [], sanitized }: Header): string[] {
  const started = createdAt !== undefined && showUtc(createdAt);
  return present(directory, started, `session ${sessionId}`, ...tags.map((tag) => `#${tag}`), sanitized && "sanitized");
}

export function colophon({ exportedAt }: Header): string {
  return `Exported by mendcode${exportedAt === undefined ? "" : ` on ${showUtc(exportedAt)}`}.`;
}

export function turnFacts({ at, endedAt, agent, model, usage }: ExportedTurn): string[] {
  const took = at === undefined || endedAt === undefined ? 0 : endedAt - at;

  return present(
    at !== undefined && showUtc(at),
    took >= 1000 && showDuration(took),
    agent,
    model,
    usage && usage.output > 0 && `${showTokens(tokensIn(usage))} tokens in, ${showTokens(usage.output)} out`,
  );
}

/** What is unusual about a turn. */
export function turnFlags({ outcome, kind, part, rewound, undone }: ExportedTurn): string[] {
  return present(
    outcome !== "completed" && outcome,
    kind,
    undone && "undone",
    part !== undefined && `undone from call ${part}`,
    rewound && "rewound in the agent",
  );
}

export function itemFlags({ status, truncated }: DocumentItem): string[] {
  return present(status !== "completed" && preview(status), truncated && "truncated");
}

export function changeFlags(change: ExportedChange): string[] {
  const { status, renamedFrom, renamedTo, binary, withheld, owner, truncated } = change;
  return present(
    status !== "modified" && !renamedFrom && !renamedTo && status,
    renamedFrom && `renamed from ${renamedFrom}`,
    renamedTo && `renamed to ${renamedTo}`,
    binary && "binary",
    withheld ? `${withheld}: not shown` : truncated && "truncated",
    owner && (DOUBTS[owner] ?? "may not be this turn's change"),
  );
}

export function attachmentNames({ attachments = [] }: DocumentItem): string[] {
  return attachments.map((file) => `${ownName(file)} (${file.mime}, ${showBytes(file.bytes)})`);
}

export interface ToolCallText {
  name: string;
  gist: string;
  /** The input, field by field. Texts are as they were given, and not in JSON's quoting. */
  fields: [name: string, text: string][];
}

export function callOf({ tool = "tool" }: DocumentItem): ToolCallText {
  const { name, input } = typeof tool === "string" ? { name: tool, input: undefined } : tool;
  if (input === undefined) return { name: preview(name), gist: "", fields: [] };
  const isRecord = typeof input === "object" && input !== null && !Array.isArray(input);
  const entries: [string, unknown][] = isRecord ? Object.entries(input) : [["input", input]];
  return {
    name: preview(name),
    gist: entries.length > 0 ? gist(input) : "",
    fields: entries.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value, null, 2)]),
  };
}
