/** What tools and agents wrote for a model, made fit for a person. `show --full` prints it as it was recorded. */
import { preview } from "../../core/base/text";
import { commandIn, type Item } from "../../core/model/transcript";
import { count } from "../terminal/text";

const MAIN_FIELD = /^(?:command|cmd|file_?path|absolute_path|notebook_path|path|pattern|url|query|description)$/i;
const READING_TOOL = /^(?:read|read_file|view)$/i;

/** Wording that agents add to a tool's result. It says the same each time, or is advice to the model. */
const BOILERPLATE = [
  // Claude Code
  /^<system-reminder>[\s\S]{0,2000}?<\/system-reminder>$/gm,
  /^<tool_use_error>|<\/tool_use_error>$/g,
  /^\(\w+ completed with no output\)$/gm,
  /^\[This command modified \d+ files? you've previously read.*$/gm,
  /(?<=^Command running in background with ID: \w{1,40}\.) .*/g,
  /^(?:The file .* has been updated|File created successfully at: )[\s\S]*/g,
  /^Todos have been modified successfully\..*/g,
  // Codex
  /^(?:Chunk ID: \w+\n|Exit code: 0\n)?Wall time: .*\n(?:Process exited with code 0\n)?(?:Original token count: \d+\n)?Output:\n?/g,
  /^Chunk ID: \w+\nWall time: .*\n|^Original token count: \d+\nOutput:\n?/gm,
  // Gemini CLI
  /^<\/?untrusted_context>\n?/gm,
  /^Output: (?:\(empty\))?(?=[\s\S]*\nProcess Group PGID: \d+)/g,
  /^Process Group PGID: \d+$/gm,
  // Qwen Code
  /^Command: [\s\S]*?\nDirectory: .*\nOutput: (?:\(empty\))?/g,
  /\n(?:Error: \(none\)(?=\nExit Code: )|Exit Code: (?:0|\(none\))(?=\nSignal: )|(?:Signal|Process Group PGID): \(none\))/g,
  // pi and opencode
  /^\(no output\)$/g,
];

/** Makes the paths under the project's folders relative. */
export function withoutFolders(text: string, folders: readonly string[]): string {
  // The longest first, since one worktree may lie inside another.
  const starts = folders.toSorted((a, b) => b.length - a.length).map((folder) => RegExp.escape(folder));
  if (starts.length === 0) return text;
  const pattern = new RegExp(`(?<![\\w./-])(?:${starts.join("|")})(?:(/(?=[^\\s"']))|/?(?=[\\s"']|$))`, "g");
  return text.replace(pattern, (_, slash) => (slash ? "" : "."));
}

export function fieldsOf(input: unknown): Record<string, unknown> {
  return typeof input === "object" && input !== null ? { ...input } : {};
}

/** The command or path that says most about a call, else all of its input. */
export function gist(input: unknown, folders: readonly string[] = []): string {
  const texts = Object.entries(fieldsOf(input)).flatMap(([key, value]) =>
    MAIN_FIELD.test(key) && (typeof value === "string" || Array.isArray(value)) ? [[value].flat().join(" ")] : [],
  );
  const { todos, changes } = fieldsOf(input);
  // Codex lists a patch's files as the keys of `changes`.
  if (changes && !Array.isArray(changes)) texts.push(Object.keys(fieldsOf(changes)).join(", "));
  if (Array.isArray(todos)) texts.push(todos.map((todo) => fieldsOf(todo).content).join("; "));
  const text = texts[0] ?? commandIn(input) ?? (typeof input === "string" ? input : (JSON.stringify(input) ?? ""));
  const patched = Array.from(patchIn(input)?.matchAll(/^\*\*\* \w+ File: (.*)/gm) ?? [], ([, path]) => path);
  return preview(withoutFolders(patched.join(", ") || text, folders));
}

/** The patch of a call to `apply_patch`, which Codex and opencode have. */
export function patchIn(input: unknown): string | undefined {
  return [input, ...Object.values(fieldsOf(input))].find(
    (value): value is string => typeof value === "string" && value.startsWith("*** Begin Patch"),
  );
}

export function isCommand(input: unknown): boolean {
  const { command, commands, cmd } = fieldsOf(input);
  return (command ?? commands ?? cmd) !== undefined && patchIn(input) === undefined;
}

/** A call's result without boilerplate. A file that was only read is counted, not repeated. */
export function resultText({ text, tool, status }: Item): string {
  const result = BOILERPLATE.reduce((rest, pattern) => rest.replace(pattern, ""), text).trimEnd();
  const lines = result.split("\n").length;
  const isListing = status === "completed" && READING_TOOL.test(tool?.name ?? "") && lines > 1;
  return isListing ? `(${count(lines, "line")} of output)` : result;
}

/** The tags of a notice that only a program needs. */
const BOOKKEEPING = /<(task-id|tool-use-id|output-file|command-message|usage|note)>[\s\S]{0,2000}?<\/\1>/g;

/** A notice in tags, such as that a background task has ended, as its words alone. Any other stays as it is. */
export function noticeText(text: string): string {
  if (!/^\s*<[a-z]+[-_][\w-]+>/.test(text)) return text;
  const summarised = text.includes("<summary>") ? text.replace(/<status>\w*<\/status>/, "") : text;
  // Only the tags that begin or end a line are the notice's own. Others are part of what it says.
  const lines = summarised.replace(BOOKKEEPING, "").split("\n");
  return lines
    .map((line) => line.trim().replace(/^<[a-z][\w-]*>|<\/[a-z][\w-]*>$/g, ""))
    .filter(Boolean)
    .join("\n");
}
