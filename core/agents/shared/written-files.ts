/** Which files a tool call writes, by its input. The agents' editing tools have the same few shapes. */
import { fieldsOf, nonEmptyStringOf, stringOf } from "./fields";

/** The tools that write just one file. */
const EDITING_TOOLS = new Set([
  ...["Edit", "MultiEdit", "Write", "NotebookEdit"],
  ...["edit", "multiedit", "write", "write_file", "notebook_edit", "replace", "create", "editor"],
]);
const PATH_FIELDS = ["notebook_path", "file_path", "filePath", "path"];

/** The files that a patch in the format of `apply_patch` adds, changes, deletes or moves. */
export function filesOfPatch(patch: string): string[] {
  const headers = patch.matchAll(/^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm);
  return Array.from(headers, ([, file = ""]) => file.trim());
}

/** Codex logs a patch as plain text, in a field, or as the changes that it made. Its hooks call the patch `command`. */
function patchedFiles(input: unknown): string[] {
  const { command, patchText, input: inner, changes } = fieldsOf(input);
  const changed = Object.entries(fieldsOf(changes)).flatMap(([path, change]) => [path, fieldsOf(change).move_path]);
  const patch = [input, command, patchText, inner].map(stringOf).find(Boolean) ?? "";
  return [...filesOfPatch(patch), ...changed.flatMap((path) => stringOf(path) ?? [])];
}

/** The paths as the call gives them. Undefined for a call that does not name what it writes, such as a command. */
export function filesWrittenBy(tool: string, input: unknown): string[] | undefined {
  const named = (EDITING_TOOLS.has(tool) ? PATH_FIELDS : []).flatMap(
    (field) => nonEmptyStringOf(fieldsOf(input)[field]) ?? [],
  );
  const files = tool === "apply_patch" ? patchedFiles(input) : named;
  return files.length > 0 ? files : undefined;
}
