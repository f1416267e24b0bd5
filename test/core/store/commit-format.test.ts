import { expect, test } from "bun:test";
import {
  type CommitMessage,
  decodeMessage,
  decodeRows,
  encodeMessage,
  encodeRows,
  mapRecordedText,
  saysNoSnapshot,
  withNoSnapshot,
} from "../../../core/store/commit-format";

const HASH = "a".repeat(64);

const STORED: [CommitMessage, string][] = [
  [
    {
      type: "session",
      subject: "Fix it",
      trailers: {
        Snapshot: "none",
        Branch: "main",
        Head: "abc",
        Outcome: "failed",
        Model: "m",
        Agent: "pi",
        "Turn-Id": "t",
        Turn: 3,
        Kind: "turn",
      },
    },
    "Fix it\n\nMendcode-Kind: turn\nMendcode-Turn: 3\nMendcode-Turn-Id: t\nMendcode-Agent: pi\nMendcode-Model: m\n" +
      "Mendcode-Outcome: failed\nMendcode-Head: abc\nMendcode-Branch: main\nMendcode-Snapshot: none\n",
  ],
  [{ type: "journal", eventType: "turn_begun", position: 2 }, "turn_begun\n\nMendcode-Event: 2\n"],
  [
    { type: "journal", eventType: "undone", position: 9, seal: HASH },
    `undone\n\nMendcode-Event: 9\nMendcode-Fingerprint: ${HASH}\n`,
  ],
  [{ type: "step", json: '{"calls":[]}' }, 'mendcode: step\n\n{"calls":[]}\n'],
  [{ type: "local", json: '["a"]' }, 'mendcode: local state\n\n["a"]\n'],
  [{ type: "tombstone", conversationKeys: [] }, "mendcode: deleted session\n"],
  [{ type: "tombstone", conversationKeys: [HASH, HASH] }, `mendcode: deleted session\n\n${HASH}\n${HASH}\n`],
  [{ type: "restore", stage: "plan" }, "mendcode: restore\n"],
  [{ type: "restore", stage: "done" }, "mendcode: restore done\n"],
  [{ type: "restore", stage: "rolledBack" }, "mendcode: restore rolled back\n"],
];

test.each(STORED)("message %# is stored as in format 1, and read back", (message, text) => {
  expect(encodeMessage(message)).toBe(text);
  expect(decodeMessage(text)).toEqual(message);
});

test.each(["mendcode: step", "mendcode: restore", "Mendcode-Event: 1", "Mendcode-Snapshot: none"])(
  "the prompt %j does not change what its commit is taken for",
  (prompt) => {
    const trailers = { Kind: "turn", Model: `m\n${prompt}` } as const;
    const text = encodeMessage({ type: "session", subject: `${prompt}\n\n${prompt}`, trailers });
    expect(decodeMessage(text)).toEqual({
      type: "session",
      subject: prompt,
      trailers: { Kind: "turn", Model: `m ${prompt}` },
    });
    expect(saysNoSnapshot(text)).toBe(false);
  },
);

test("a commit of the user's is not one of ours", () => {
  expect(decodeMessage("Fix it\n\nSigned-off-by: someone\n")).toBeUndefined();
});

test("editing a message keeps the trailers of a later version", () => {
  const upper = (text: string) => text.toUpperCase();
  const text = "fix\n\nMendcode-Kind: turn\nMendcode-Branch: main\nMendcode-Later: kept\n";
  const edited = withNoSnapshot(mapRecordedText(text, { subject: upper, trailer: upper, json: () => null }));
  expect(edited).toBe(
    "FIX\n\nMendcode-Kind: turn\nMendcode-Branch: MAIN\nMendcode-Later: kept\nMendcode-Snapshot: none",
  );
  expect(saysNoSnapshot(edited)).toBe(true);
});

test("native rows are stored one to a line, and read back", () => {
  const rows = [{ text: "one\ntwo" }, ["\u2028"]];
  expect(encodeRows(rows).split("\n")).toHaveLength(3);
  expect(decodeRows(Buffer.from(encodeRows(rows)))).toEqual(rows);
});
