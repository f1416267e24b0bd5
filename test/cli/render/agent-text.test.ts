import { expect, test } from "bun:test";
import { gist, noticeText, resultText, withoutFolders } from "../../../cli/render/agent-text";
import { showRequestedEdit } from "../../../cli/render/call-diff";
import { PLAIN } from "../../../cli/terminal/ui";

test.each([
  ["Bash", "(Bash completed with no output)", ""],
  ["Bash", "ok\n<system-reminder>\nBe good.\n</system-reminder>", "ok"],
  ["Edit", "<tool_use_error>Not found.</tool_use_error>", "Not found."],
  [
    "Bash",
    "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 0\nOriginal token count: 1\nOutput:\nok",
    "ok",
  ],
  [
    "Bash",
    "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 1\nOutput:\nno",
    "Process exited with code 2\nno",
  ],
  ["run_shell_command", "Output: ok\nProcess Group PGID: 7", "ok"],
  ["Bash", "Output: of the program itself", "Output: of the program itself"],
  ["Read", "1\ta\n2\tb", "(2 lines of output)"],
])("the result of %s, case %#", (name, text, expected) => {
  expect(resultText({ itemId: "", kind: "tool", status: "completed", tool: { name }, text })).toBe(expected);
});

test.each([
  [
    "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>\n<summary>Built</summary>\n<result>Use <b> here</result>\n</task-notification>",
    "Built\nUse <b> here",
  ],
  [
    "<command-name>/compact</command-name>\n  <command-message>compact</command-message>\n  <command-args></command-args>",
    "/compact",
  ],
  ["<div> is a tag", "<div> is a tag"],
])("a notice, case %#", (text, expected) => {
  expect(noticeText(text)).toBe(expected);
});

test.each([
  ["cat /p/app/a.ts '/p/app/b c'", "cat a.ts 'b c'"],
  ["cd /p/app && ls /p/app/", "cd . && ls ."],
  ["/p/app2/a /backup/p/app/a", "/p/app2/a /backup/p/app/a"],
])("paths in %s", (text, expected) => {
  expect(withoutFolders(text, ["/p/app"])).toBe(expected);
});

const PATCH = "*** Begin Patch\n*** Update File: /p/a.txt\n@@\n-old\n+new\n*** End Patch";

test.each([
  [{ file_path: "/p/a.txt", old_string: "old", new_string: "new" }],
  [{ filePath: "/p/a.txt", oldString: "old", newString: "new" }],
  [{ path: "/p/a.txt", edits: [{ oldText: "old", newText: "new" }] }],
  [{ command: PATCH }],
  [{ changes: { "/p/a.txt": { type: "update", unified_diff: "@@\n-old\n+new\n" } } }],
  [PATCH],
])("an edit without a snapshot is read from the call's input, case %#", (input) => {
  expect(gist(input, ["/p"])).toBe("a.txt");
  expect(showRequestedEdit(input, { colors: PLAIN, full: false })).toEqual(["  -old", "  +new"]);
});
