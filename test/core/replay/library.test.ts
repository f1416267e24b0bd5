import { afterAll, expect, test } from "bun:test";
import { resolve } from "node:path";
import { Sandbox } from "../../support/sandbox";

const ROOT = resolve(import.meta.dir, "../../..");
const RECORDING = `${ROOT}/test/fixtures/recordings/every-event.jsonl`;

// Laid out as an installed package is: its manifest and the built library.
const user = new Sandbox();
afterAll(() => user[Symbol.dispose]());
user.ok([process.execPath, `${ROOT}/.ci/library.ts`, `${user.root}/node_modules/mendcode/dist/library`]);
user.sh(`cp ${ROOT}/package.json node_modules/mendcode`);
const PROGRAM = `import { foldRecording, openRecording } from "mendcode";
  const recording = openRecording(${JSON.stringify(RECORDING)});
  const [first] = [...recording.lines()].flatMap((line) => (line.type === "event" ? [line.event.type] : []));
  const { liveMatch, turns } = foldRecording(recording);
  console.log(first, liveMatch, turns[0]?.transcript?.prompt);`;

test.each([
  ["Node", "node"],
  ["Bun", process.execPath],
])("%s imports the library by the package's name, and folds a recording", (_, runtime) => {
  user.write({ "main.mjs": PROGRAM });
  expect(user.ok([runtime, "main.mjs"])).toBe("session_started yes inherited\n");
});

test("its reducer takes and gives a session's state under the name `head`", () => {
  user.write({
    "main.mjs": `import { foldRecording, openRecording, update } from "mendcode";
      const { head, turns } = foldRecording(openRecording(${JSON.stringify(RECORDING)}));
      const turn = (number) => turns.find((it) => it.number === number);
      const next = update({ head, turn }, { type: "labelled", at: 1, number: 1, label: "first" });
      console.log(Object.keys(next).join(), next.head.events - head.events, next.turns[0].label);`,
  });
  expect(user.ok(["node", "main.mjs"])).toBe("head,turns 1 first\n");
});

test("its types resolve as Node does, without Bun's, and catch a mistake", () => {
  user.write({ "main.mts": `${PROGRAM}\nturns[0]?.transcript?.prompt.toFixed();` });
  const { stdout } = user.exec([
    `${ROOT}/node_modules/.bin/tsc`,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "main.mts",
  ]);
  expect(stdout.trimEnd().split("\n")).toEqual([expect.stringMatching(/^main\.mts\(6,/)]);
});
