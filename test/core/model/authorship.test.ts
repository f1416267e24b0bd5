import { expect, test } from "bun:test";
import { claimOfCall, markChanges } from "../../../core/model/authorship";
import { revisedNote } from "../../../core/record/revise-marks";

const doing = (calls, always = "none") => ({ turnId: "turn", always, calls });
const WORKERS = {
  idle: doing([]),
  "writing it": doing([{ id: "c", paths: ["a.txt"] }]),
  "writing elsewhere": doing([{ id: "c", paths: ["b.txt"] }]),
  "in a shell": doing([{ id: "c" }]),
  "writing elsewhere beside a shell": doing([{ id: "c", paths: ["b.txt"] }, { id: "d" }]),
  "waiting for permission": doing([{ id: "c", phase: "waiting" }]),
  "running a server": doing([], "background"),
  unwatched: doing([], "anywhere"),
};

test.each([
  ["writing it", "idle", "its own"],
  ["writing it", "in a shell", "its own"],
  ["writing it", "writing it", "unknown"],
  ["in a shell", "idle", "its own"],
  ["in a shell", "writing elsewhere", "its own"],
  ["in a shell", "writing it", "foreign"],
  ["in a shell", "in a shell", "unknown"],
  ["in a shell", "waiting for permission", "its own"],
  ["in a shell", "running a server", "its own"],
  ["in a shell", "unwatched", "unknown"],
  ["writing elsewhere", "idle", "outside"],
  ["writing elsewhere", "in a shell", "foreign"],
  ["writing elsewhere beside a shell", "idle", "its own"],
  ["waiting for permission", "idle", "outside"],
  ["running a server", "idle", "background"],
  ["running a server", "in a shell", "foreign"],
  ["idle", "idle", "outside"],
  ["idle", "writing elsewhere", "outside"],
  ["idle", "writing it", "foreign"],
  ["idle", "in a shell", "foreign"],
])("with the turn %s and another %s, a file's change is %s", (own, other, mark) => {
  const [marked] = markChanges([{ path: "a.txt" }], WORKERS[own], [WORKERS.idle, WORKERS[other]]);
  expect(marked?.mark ?? "its own").toBe(mark);
});

test.each([
  ["during the wait", 2000, {}, "none"],
  ["while it ran", 6000, {}, "anywhere"],
  ["a tick before its start", 4990, {}, "anywhere"],
  ["before it was announced, as in a folder that it moved", 10, {}, "anywhere"],
  ["at no known time", undefined, {}, "anywhere"],
  ["before it went into the background", 6000, { backgroundSince: 7000 }, "anywhere"],
  ["within the millisecond in which it did", 7000.5, { backgroundSince: 7000 }, "anywhere"],
  ["after it went into the background", 8000, { backgroundSince: 7000 }, "background"],
  ["while it was denied", 6000, { phase: "denied" }, "none"],
  ["before it was over", 6000, { endedBy: 7000 }, "anywhere"],
  ["after it was over", 8000, { backgroundSince: 6000, endedBy: 7000 }, "none"],
  ["during another call's question", 6500, { unsure: { from: 6000, to: 7000 } }, "unsure"],
  ["after another call's question", 7500, { unsure: { from: 6000, to: 7000 } }, "anywhere"],
  ["and its end was never reported", 6000, { phase: "unreported" }, "background"],
])("a call announced at 1000 and started at 5000, on a file changed %s", (_, changedAt, more, claim) => {
  expect(claimOfCall({ id: "c", announcedAt: 1000, startedAt: 5000, ...more }, changedAt)).toBe(claim);
});

const call = { id: "c", announcedAt: 1000 };
const changed = [
  { path: "early", at: 2000 },
  { path: "late", at: 6000 },
];

function noteOf(own, rivals = []) {
  return { calls: [], named: [], marks: markChanges(changed, own, rivals), evidence: { changed, own, rivals } };
}

const marksOf = (note) => note && Object.fromEntries(note.marks.map(({ path, mark }) => [path, mark]));

test.each([
  ["started late", { startedAt: 5000 }, { early: "outside" }],
  ["was denied", { phase: "denied" }, { early: "outside", late: "outside" }],
  ["ended early", { endedBy: 3000 }, { late: "outside" }],
  ["run beside a question", { unsure: { from: 3000, to: 7000 } }, { late: "unknown" }],
  ["went on in the background", { backgroundSince: 3000 }, { late: "background" }],
])("a step is marked anew once its open call is known to have %s", (_, run, marks) => {
  expect(marksOf(revisedNote(noteOf(doing([call])), [{ turnId: "turn", call: { ...call, ...run } }]))).toEqual(marks);
});

test("another session's denied call lifts the doubt on a step, and a call of the same id in a third does not", () => {
  const note = noteOf(doing([{ id: "mine" }]), [{ ...doing([call]), turnId: "other" }]);
  const denied = { ...call, phase: "denied" };
  expect(marksOf(note)).toEqual({ early: "unknown", late: "unknown" });
  expect(marksOf(revisedNote(note, [{ turnId: "other", call: denied }]))).toEqual({});
  expect(revisedNote(note, [{ turnId: "third", call: denied }])).toBeUndefined();
});

test.each([
  ["before the call was announced", 10, "none"],
  ["while it ran", 2000, "anywhere"],
])("a change that an earlier snapshot missed, made %s, goes by its time", (_, at, claim) => {
  expect(claimOfCall({ id: "c", announcedAt: 1000 }, at, true)).toBe(claim);
});
