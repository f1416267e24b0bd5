/** What an agent's description of a tool call amounts to. */
import type { ContentBlock, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { errno } from "../../../git/base/errors";
import type { Repository } from "../../../git/repository/repository";
import { pathInWorktree } from "../engine/tools/files";
import { ToolError } from "../engine/tools/tool";
import type { Permission } from "../shared/driver";

const EDITS = ["edit", "delete", "move"];
const READS = ["read", "search", "think", "fetch"];

export function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return block.type === "resource_link" ? block.uri : `[${block.type}]`;
}

export function mayWrite({ kind }: ToolCallUpdate): boolean {
  return !READS.includes(kind ?? "");
}

function namedFiles({ locations, content }: ToolCallUpdate): string[] {
  const changed = (content ?? []).flatMap((piece) => (piece.type === "diff" ? [piece] : []));
  return [...new Set([...(locations ?? []), ...changed].map(({ path }) => path))];
}

/**
 * The files that a call edits. Undefined unless the call is an edit that names its files, and all of them are in the
 * worktree.
 */
export function editedPaths(repository: Repository, call: ToolCallUpdate): string[] | undefined {
  if (!EDITS.includes(call.kind ?? "")) return undefined;
  try {
    const paths = namedFiles(call).map((file) => pathInWorktree(repository, file));
    return paths.length > 0 && !paths.includes("") ? paths : undefined;
  } catch (error) {
    if (error instanceof ToolError || errno(error)) return undefined;
    throw error;
  }
}

/** A call's input. Not every agent gives one, and the call's title then stands in. */
export function inputOf(call: ToolCallUpdate): unknown {
  const { rawInput, kind, title } = call;
  if (rawInput && Object.keys(rawInput).length > 0) return rawInput;
  return kind === "execute" ? { command: title } : { description: title, path: namedFiles(call)[0] };
}

export function resultOf({ content, rawOutput }: ToolCallUpdate): string {
  const pieces = (content ?? []).flatMap((piece) => {
    if (piece.type === "content") return [textOf(piece.content)];
    return piece.type === "diff" ? [`Changed ${piece.path}.`] : [];
  });
  const raw = () => (typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput ?? undefined));
  return pieces.join("\n") || (raw() ?? "");
}

/** `--allow write` covers the worktree's files and no more, so anything else counts as a command. */
export function permissionFor(repository: Repository, call: ToolCallUpdate): Permission {
  const paths = editedPaths(repository, call);
  if (paths) return { kind: "write", summary: `${call.kind === "delete" ? "Delete" : "Change"} ${paths.join(", ")}` };
  const { rawInput } = call;
  const title = call.title ?? "A tool call";
  const input = Object.entries(typeof rawInput === "string" ? { input: rawInput } : (rawInput ?? {}))
    .filter(([, value]) => value !== title)
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return { kind: "command", summary: [title, ...input, ...namedFiles(call)].join("\n") };
}
