import { expect, test } from "bun:test";
import { FollowedTurn } from "../../../cli/render/followed-turn";
import { PLAIN } from "../../../cli/terminal/ui";

const said = (kind, text, itemId = text) => ({ itemId, kind, text, status: "completed" });
const reply = (text, itemId) => said("agent_message", text, itemId);
const call = (itemId, command, status = "running", text = "") => ({
  ...said("tool", text, itemId),
  status,
  tool: { name: "Bash", input: command && { command } },
});

/** What each look prints. The last look is at the ended turn. */
function printed(looks, hasLiveLog = true) {
  const turn = new FollowedTurn({ colors: PLAIN }, {});
  return looks.map((items) => {
    const ids = items.filter(({ kind }) => kind === "tool").map(({ itemId }) => itemId);
    const shown = { json: { items }, patches: [], folders: [], calls: () => ({ ids }) };
    const lines = turn.newLines(items === looks.at(-1) ? shown : { ...shown, hasLiveLog });
    return lines
      .map((line) => line.trim())
      .filter(Boolean)
      .join(" | ");
  });
}

test.each([
  ["a result follows its title", [[call("a", "ls")], [call("a", "ls", "completed", "x")]], ["[1] Bash ls", "x"]],
  [
    "a call that is cut off says so",
    [[call("a", "ls")], [call("a", "ls", "interrupted")]],
    ["[1] Bash ls", "(interrupted)"],
  ],
  [
    "a result that comes after another call names its own",
    [
      [call("a", "ls"), call("b", "pwd")],
      [call("a", "ls", "failed", "no"), call("b", "pwd")],
    ],
    ["[1] Bash ls | [2] Bash pwd", "[1] Bash (continued) | (failed) | no"],
  ],
  [
    "a call waits for its input",
    [[call("a")], [call("a", "ls")], [call("a", "ls", "completed")]],
    ["", "[1] Bash ls", ""],
  ],
  [
    "a call that is stored under another id is the same call",
    [
      [call("item_0", "ls", "completed", "x")],
      [call("call_9", "ls", "completed", "x"), call("call_10", "pwd", "completed")],
    ],
    ["[1] Bash ls | x", "[2] Bash pwd"],
  ],
  [
    "a reply may get another id and numbered secrets",
    [[reply("Is ‹secret›", "1")], [reply("Is ‹secret:3›", "2")]],
    ["Agent | Is ‹secret›", ""],
  ],
  [
    "words said twice are printed twice",
    [[reply("OK", "1")], [reply("OK", "1"), reply("OK", "2")]],
    ["Agent | OK", "Agent | OK"],
  ],
  [
    "the log may spell the prompt in its own way",
    [[said("user_message", "/fix")], [said("user_message", "Fix it")]],
    ["You | /fix", ""],
  ],
])("%s", (_, looks, expected) => {
  expect(printed(looks)).toEqual(expected);
});

test("without a log to read, a call is named at once, and its input and result come at the end", () => {
  const looks = [[call("a")], [call("a", undefined, "completed")], [call("a", "ls", "completed", "x")]];
  expect(printed(looks, false)).toEqual(["[1] Bash", "", "[1] Bash ls | x"]);
});
