import { afterAll, expect, test } from "bun:test";
import { readdirSync, truncateSync } from "node:fs";
import { eventTypes } from "../../../core/model/events";
import { openWorkspace } from "../../../core/record/lock";
import { foldRecording, openRecording, parseRecording, update } from "../../../core/replay/library";
import { recordingLines } from "../../../core/replay/write";
import { Journal } from "../../../core/store/journal";
import { readTranscript } from "../../../core/store/turn-commit";
import { sampleEvents } from "../../support/samples/sample-events";
import { sandbox } from "../../support/sandbox";

const STORED = `${import.meta.dir}/../../fixtures/recordings`;

const repo = sandbox();
afterAll(() => repo[Symbol.dispose]());
const workspace = await openWorkspace({ cwd: repo.root, env: repo.env, now: Date.now, uuid: () => "" });
const { objects } = workspace.repository;
const samples = sampleEvents(objects);
const journal = new Journal(workspace.repository, "s");
for (const event of samples) journal.append(event);
const lines = [...recordingLines(workspace, journal)];
const folded = (edited: string[]) => foldRecording(parseRecording(edited.join("")));
const replaced = (from: string | RegExp, to: string) => lines.map((line) => line.replace(from, to));
const LATER = '{"at":5,"kind":"teleported","turn":null,"data":{}}\n';

test("every type of event has a sample, and comes back from a recording as it went in", () => {
  expect(new Set<string>(samples.map(({ type }) => type))).toEqual(new Set(eventTypes()));
  const read = [...parseRecording(lines.join("")).lines()].filter((line) => line.type === "event");
  expect(read.map(({ event }) => event)).toEqual(samples);
  expect(read.slice(3, 10).map(({ turn }) => turn)).toEqual([null, 3, 3, 3, 3, 2, null]);
});

test("a recording folds to the live state, with each turn's conversation", () => {
  const { head, turns, ...replay } = folded(lines);
  expect(head).toEqual({ ...journal.state, format: 1 });
  const live = [1, 2, 3].flatMap((number) => journal.turn(number) ?? []);
  expect(turns).toEqual(live.map((turn) => ({ ...turn, transcript: readTranscript(objects, turn) })));
  expect(replay).toMatchObject({ applied: samples.length, damage: [], deterministic: true, liveMatch: "yes" });
  const history = { parent: { session: "p", atTurn: 1 }, turns: [{ number: 1 }] };
  expect(replay.header).toMatchObject({ session: "s", startedAt: 1, model: "scripted", history });
});

test.each<[string, string[], object]>([
  ["a changed event", replaced('"label":"good"', '"label":"bad"'), { liveMatch: "no", damage: [] }],
  ["no fingerprint", lines.slice(0, -1), { liveMatch: "unknown", damage: [] }],
  ["a changed conversation", replaced('"text":"late"', '"text":"early"'), { damage: [{ line: 9 }] }],
  ["a lost conversation", replaced(/,"conversations":.*"late".*/, "}"), { damage: [{ line: 9 }] }],
  ["a line that is no JSON", lines.toSpliced(3, 0, "\n", "{oops\n"), { liveMatch: "yes", damage: [{ line: 5 }] }],
  ["a line that is no object", lines.toSpliced(3, 0, "null\n"), { damage: [{ line: 4 }] }],
  ["a field of the wrong type", replaced('"pinned":true', '"pinned":1'), { damage: [{ line: 16 }] }],
  ["an event out of order", lines.toSpliced(11, 1), { damage: [{ line: 12 }] }],
  ["no header", lines.slice(1), { liveMatch: "yes", damage: [{ problem: "the recording has no header" }] }],
  ["a byte-order mark and CRLF", ["\ufeff", ...replaced("\n", "\r\n")], { liveMatch: "yes", damage: [] }],
  ["a second session", [...lines, ...lines], { liveMatch: "yes", damage: [], nextSessionAt: lines.length + 1 }],
  ["a later version's event", lines.toSpliced(3, 0, LATER), { damage: [], skipped: [{ position: 3, line: 4 }] }],
  [
    "an event that builds on a later version's",
    lines.toSpliced(11, 1, LATER),
    { liveMatch: "no", damage: [], skipped: [{ kind: "teleported" }, { kind: "redone" }] },
  ],
])("a recording with %s is folded as far as it goes", (_, edited, expected) => {
  expect(folded(edited)).toMatchObject(expected);
});

test("a later format, and a file that is no recording, are refused", () => {
  expect(() => folded(replaced("recording@1", "recording@2"))).toThrow("from a later mendcode");
  expect(() => folded(['{"kind":"other"}\n'])).toThrow("not a recording");
});

test("a file is read whole where a line, and a character in it, lie across chunks", () => {
  const text = "漢".repeat(800_000);
  repo.write({ "long.jsonl": replaced("One\\nTwo", text).join("").trimEnd() });
  const read = [...openRecording(`${repo.root}/long.jsonl`).lines()];
  expect(read.slice(-2)).toMatchObject([{ event: { text } }, { type: "fingerprint", line: lines.length }]);
});

test("the folds disagree if the reducer has a source of its own, or alters an event", () => {
  const counting: typeof update = (session, event) => update(session, { ...event, at: performance.now() });
  const altering: typeof update = (session, event) => update(session, Object.assign(event, { at: event.at + 1 }));
  for (const reducer of [counting, altering])
    expect(foldRecording(parseRecording(lines.join("")), reducer).deterministic).toBe(false);
});

function frozen<T>(value: T): T {
  if (typeof value === "object" && value && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

// These were written by earlier builds. One that fails here means that stored sessions no longer replay.
test.each(readdirSync(STORED))("the stored %s folds to its fingerprint, with all inputs frozen", (name) => {
  const replay = foldRecording(openRecording(`${STORED}/${name}`), (session, event) =>
    frozen(update(session, frozen(event))),
  );
  expect(replay).toMatchObject({ deterministic: true, liveMatch: "yes", damage: [], skipped: [] });
});

test("a line that no string could hold is refused", () => {
  using repo = sandbox();
  repo.write({ "huge.jsonl": "" });
  truncateSync(`${repo.root}/huge.jsonl`, 1.1e9);
  expect(repo.refusal("replay", "huge.jsonl")).toMatchObject({ code: "too_large" });
});

test("a file of some other kind is refused before each of its lines is listed as damage", () => {
  expect(() => foldRecording(parseRecording("x\n".repeat(10_001)))).toThrow("more than 10000 of its lines");
});
