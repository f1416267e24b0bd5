import { expect, test } from "bun:test";
import { planProtected } from "../../../core/history/protected-rules";
import { versionsToKeep } from "../../../core/upkeep/protected";

/** `-` is nothing, `!` a file too large to copy, `/` a folder, and any other letter a version. */
function entry(letter = "-") {
  if (letter === "-") return undefined;
  if (letter === "/") return { type: "folder", id: "", mode: 0o755 };
  return { type: "file", mode: 0o644, ...(letter === "!" ? { id: "", gap: "too_large" } : { id: letter }) };
}

/** A step is `path:expected>wanted`, perhaps with `:mark`. Commas join the changes of one step. */
function play(steps: string, disk: Record<string, string>, options = {}) {
  const parsed = steps.split(" ").map((step) =>
    step.split(",").map((change) => {
      const [path, from, to, mark] = change.split(/[:>]/);
      return { path, from: entry(from), to: entry(to), mark, isSame: from === to };
    }),
  );
  const world = {
    entryAt: (path: string) => entry(disk[path]),
    isRestored: () => false,
    hasCopy: (id: string) => id !== "X",
  };
  const { changes, left, unknown, conflicts } = planProtected(parsed, world, { overwrites: false, ...options });
  const letter = (side?: { id: string }) => (side ? side.id || "/" : "-");
  return [
    ...changes.map(({ path, from, to }) => `${path}:${letter(from)}>${letter(to)}`),
    ...left.map(({ path, why }) => `${path} ${why}`),
    ...unknown.map((path) => `${path} is in doubt`),
    ...conflicts.map((path) => `${path} conflicts`),
  ].join(", ");
}

const IGNORED = { overwrites: true };

test.each([
  ["a deleted file comes back", "f:->A", {}, {}, "f:->A"],
  ["unless it is back already", "f:->A", { f: "A" }, {}, ""],
  ["or another is in its place", "f:->A", { f: "B" }, {}, "f occupied"],
  ["or a folder is", "f:->A", { f: "/" }, IGNORED, "f blocked"],
  ["or a file is in its folder's place", "d/f:->A", { d: "B" }, IGNORED, "d/f blocked"],
  ["or its copy has expired", "f:->X", {}, IGNORED, "f expired"],
  ["or it never had one", "f:->!", {}, IGNORED, "f too_large"],
  ["a changed file is named", "f:B>A", { f: "B" }, {}, "f changed"],
  ["and goes back with --ignored", "f:B>A", { f: "B" }, IGNORED, "f:B>A"],
  ["but not over what no copy could hold", "f:!>A", { f: "!" }, IGNORED, "f blocked"],
  ["until that has been moved aside", "f:!>A", {}, IGNORED, "f:->A"],
  ["a person's journal is no database's", "my-journal:A>-", { "my-journal": "A" }, IGNORED, "my-journal added"],
  ["a changed file that has gone since is not named", "f:B>A", {}, {}, ""],
  ["a new file stays, with --ignored too", "f:A>-", { f: "A" }, IGNORED, "f added"],
  ["a new folder stands for its files", "d:/>-,d/f:A>-", { d: "/", "d/f": "A" }, {}, "d added"],
  ["a file that came and went is nothing", "f:->A f:A>-", {}, {}, ""],
  ["one that was changed and deleted comes back as it first was", "f:->B f:B>A", {}, {}, "f:->A"],
  ["one that was deleted and made again was changed", "f:B>- f:->A", { f: "B" }, {}, "f changed"],
  ["the user's edit in between is kept", "f:->C f:C>B:outside f:B>A", {}, {}, "f:->C, f changed"],
  ["what the user deleted stays so", "f:->A:outside", {}, IGNORED, ""],
  ["what another session deleted stays so", "f:->A:foreign", {}, IGNORED, ""],
  ["what may be the turn's deletion comes back", "f:->A:unknown", {}, {}, "f:->A"],
  ["but not with --keep-unknown", "f:->A:unknown", {}, { keepUnknown: true }, "f unknown"],
  ["what may be the turn's change is in doubt", "f:B>A:unknown", { f: "B" }, IGNORED, "f:B>A, f is in doubt"],
  ["what a partial undo has done is not done again", "f:C>B f:B>A", { f: "B" }, IGNORED, "f:B>A"],
  ["redo removes nothing by itself", "f:A>-", { f: "A" }, { isRedo: true }, "f deleted"],
  ["but does with --ignored", "f:A>-", { f: "A" }, { isRedo: true, ...IGNORED }, "f:A>-"],
  ["a database comes back with its log", "d:->A,d-wal:->W", {}, {}, "d:->A, d-wal:->W"],
  ["also if the log was left", "d:->A,d-wal:W>W", { "d-wal": "W" }, {}, "d:->A"],
  ["but not under another log", "d:->A", { "d-wal": "V" }, {}, "d occupied"],
  ["a log that was folded in does not come back alone", "d:B>A,d-wal:->W", { d: "B" }, {}, "d changed"],
  ["nor does that of a database which has no copy", "d-wal:->W", {}, {}, "d-wal changed"],
  ["a log that the turn began goes with its change", "d:A>A,d-wal:W>-", { d: "A", "d-wal": "W" }, IGNORED, "d-wal:W>-"],
  ["a later log is a conflict", "d:B>A", { d: "B", "d-wal": "V" }, IGNORED, "d:B>A, d-wal:V>-, d conflicts"],
])("%s", (_, steps, disk, options, expected) => {
  expect(play(steps, disk, options)).toBe(expected);
});

const MB = 1 << 20;
const VERSIONS = [
  { id: "now", at: Number.POSITIVE_INFINITY, bytes: 30 * MB },
  { id: "env", at: 20, bytes: 100 },
  { id: "old db", at: 30, bytes: 30 * MB },
  { id: "new db", at: 40, bytes: 30 * MB },
  { id: "mid-turn", at: 50, bytes: 30 * MB, isPassing: true },
  { id: "expired", at: 5, bytes: 100 },
];

test.each([
  [200, ["now", "env", "old db", "new db", "mid-turn"]],
  [100, ["now", "env", "old db", "new db"]],
  [70, ["now", "env", "new db"]],
  [31, ["now", "env"]],
  [1, ["now"]],
])("with room for %i MB, these versions stay: %j", (megabytes, kept) => {
  const sizes = new Map(VERSIONS.map(({ id, bytes }) => [id, bytes]));
  const versions = VERSIONS.map((version) => ({ ...version, path: version.id }));
  expect([...versionsToKeep(versions, sizes, { cutoff: 10, maxBytes: megabytes * MB })]).toEqual(kept);
});
