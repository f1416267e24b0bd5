import { expect, test } from "bun:test";
import { hookCommand, mentionsHook, programOfHook } from "../../../core/agents/shared/hook-command";

const ARGS = ["hook", "qwen", "--global"];
const PLAIN = "C:/npm/@mendcode/mendcode.exe";
const SPACED = "C:/Users/O'Neil $x/mendcode.exe";
const QUOTED = "& 'C:/Users/O''Neil $x/mendcode.exe' hook qwen --global";

test.each([
  ["/opt/mendcode", "sh", {}, { command: "test -x /opt/mendcode || exit 0; exec /opt/mendcode hook qwen --global" }],
  ["/it's/mendcode", "sh", { isBare: true }, { command: "'/it'\\''s/mendcode' hook qwen --global" }],
  [SPACED, "powershell", { onWindows: "takes_args" }, { command: SPACED, args: ARGS }],
  [PLAIN, "powershell", { onWindows: "names_shell" }, { command: `${PLAIN} hook qwen --global` }],
  [SPACED, "powershell", {}, { command: QUOTED }],
  [SPACED, "powershell", { onWindows: "names_shell" }, { command: QUOTED, shell: "powershell" }],
  ["C:/O’Neil/m.exe", "powershell", {}, { command: "& 'C:/O’’Neil/m.exe' hook qwen --global" }],
])("the hook for %s in %s with %j is written and found again", (program, shell, syntax, expected) => {
  const hook = hookCommand(program, ARGS, shell, syntax);
  expect(hook).toEqual(expected);
  expect([programOfHook(hook, "qwen"), programOfHook(hook, "claude")]).toEqual([program, undefined]);
  const text = JSON.stringify(hook, null, 2);
  expect([mentionsHook(text, "qwen"), mentionsHook(text, "claude")]).toEqual([true, false]);
});
