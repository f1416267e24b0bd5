/** Clones that organise one session apart come to the same journal, whatever the order of pushes and fetches. */
import { afterAll, expect, test } from "bun:test";
import { Journal } from "../../../../core/store/journal";
import { writeSessionCommit } from "../../../../core/store/turn-commit";
import { deliver } from "../../../../core/transfer/share/deliver";
import { readEventLog } from "../../../../core/transfer/share/event-log";
import { emptySnapshot } from "../../../../git/snapshot/snapshot";
import { begun, ended, STARTED, span } from "../../../support/samples/events";
import { open } from "../../../support/samples/git-layer";
import { sandbox } from "../../../support/sandbox";

const repo = sandbox({ "a.txt": "one\n" });
afterAll(() => repo[Symbol.dispose]());
const repository = open(repo);
const { objects } = repository;

const commitOn = (parent, subject) =>
  writeSessionCommit(objects, { parent, at: 1, subject, trailers: {}, snapshot: emptySnapshot(objects) });

/** A clone, or the remote. */
class Copy {
  tips = new Map();

  constructor(from?: Copy) {
    this.tips.set("s", from?.journal.tip);
    if (from) return;
    this.add(STARTED);
    this.add({ type: "turn", at: 1000 });
  }

  get journal() {
    return new Journal(repository, "s", this.tips.get("s"));
  }

  add(event) {
    const { journal } = this;
    if (event.type === "turn") {
      const number = journal.state.nextNumber;
      const base = journal.state.tip ?? commitOn(undefined, "Start");
      journal.append({ ...begun(number, { base }), at: event.at });
      journal.append({
        ...ended(number),
        at: event.at,
        span: { ...span(number), base, commit: commitOn(base, "Turn") },
      });
    } else journal.append(event);
    this.tips.set("s", journal.tip);
  }

  sendTo(receiver: Copy) {
    const { status, differsByPurge } = deliver(repository, readEventLog(objects, "s", this.tips.get("s")), receiver);
    expect(differsByPurge).toBe(false);
    return status;
  }
}

test.each([
  ["archived, then a turn", 2000, 3000, false],
  ["a turn, then archived", 3000, 2000, true],
])("%s: the later one stands, whoever sends first", (_, archivedAt, turnAt, isArchived) => {
  for (const archiverSendsFirst of [true, false]) {
    const archiver = new Copy();
    const worker = new Copy(archiver);
    archiver.add({ type: "archived", at: archivedAt });
    worker.add({ type: "turn", at: turnAt });
    const [first, second] = archiverSendsFirst ? [archiver, worker] : [worker, archiver];
    first.sendTo(second);
    second.sendTo(first);
    expect(first.tips).toEqual(second.tips);
    expect(first.journal.state.archived !== undefined).toBe(isArchived);
    expect([first.sendTo(second), second.sendTo(first)]).toEqual(["up_to_date", "up_to_date"]);
  }
});

test("copies that already hold the same events in different orders come to agree", () => {
  const one = new Copy();
  const other = new Copy(one);
  const events = [
    { type: "archived", at: 2000 },
    { type: "turn", at: 3000 },
  ];
  for (const event of events) one.add(event);
  for (const event of events.toReversed()) other.add(event);
  expect([other.sendTo(one), one.sendTo(other)]).toEqual(["up_to_date", "updated"]);
  expect(other.tips).toEqual(one.tips);
  expect(other.journal.state.archived).toBeUndefined();
});

test("a change made after seeing another stands, even if its clock is behind", () => {
  const one = new Copy();
  one.add({ type: "renamed", at: 9000, title: "First" });
  const other = new Copy(one);
  other.add({ type: "renamed", at: 2000, title: "Second" });
  one.add({ type: "pinned", at: 9500, pinned: true });
  other.sendTo(one);
  one.sendTo(other);
  expect([one, other].map(({ journal }) => journal.state.title)).toEqual(["Second", "Second"]);
});

const FIRST_SEED = Number(process.env.MENDCODE_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.MENDCODE_RUNS ?? 30) }, (_, run) => FIRST_SEED + run);

test.each(SEEDS)("three clones converge and keep every change that should stand, seed %d", (seed) => {
  let draws = 0;
  const below = (limit) => Bun.hash.xxHash32(`${seed} ${draws++}`) % limit;
  const remote = new Copy();
  const clones = [new Copy(remote), new Copy(remote), new Copy(remote)];
  // A few kinds a run, so that they collide often.
  const kinds = Array.from({ length: 3 }, () => below(9));
  const expected = { title: undefined, isArchived: false, tags: [], notes: [] };
  const notesOf = (copy) =>
    readEventLog(objects, "s", copy.tips.get("s")).events.findLast(({ type }) => type === "notes_written")?.text;

  for (let step = 2; step < 40; step++) {
    const clone = clones[below(3)];
    const action = below(5);
    if (action === 0) clone.sendTo(remote);
    if (action === 1 || action === 2) remote.sendTo(clone);
    if (action < 3) continue;
    const word = `<${step}>`;
    const event = [
      { type: "archived", reason: word },
      // Turns of two clones would diverge, which other tests cover.
      { type: clone === clones[0] ? "turn" : "archived" },
      { type: "restored" },
      { type: "renamed", title: word },
      { type: "tagged", tags: [...(clone.journal.state.tags ?? []), word] },
      { type: "notes_written", text: [notesOf(clone) ?? [], word].flat().join("\n\n") },
      { type: "pinned", pinned: below(2) === 0 },
      { type: "labelled", number: 1, label: word },
      { type: "settle_rules_set", rules: { idleDays: step } },
    ][kinds[below(3)]];
    clone.add({ ...event, at: step * 1000 });
    if (event.type === "renamed") expected.title = word;
    if (event.type === "tagged") expected.tags.push(word);
    if (event.type === "notes_written") expected.notes.push(word);
    if (["archived", "restored", "turn"].includes(event.type)) expected.isArchived = event.type === "archived";
  }

  for (const clone of clones) clone.sendTo(remote);
  for (const clone of clones) remote.sendTo(clone);
  // A clone whose order of the same events is the chosen one has yet to pass it on.
  for (const clone of clones) clone.sendTo(remote);
  for (const clone of clones) remote.sendTo(clone);
  for (const clone of clones) expect(clone.tips).toEqual(remote.tips);
  const { title, archived, tags = [] } = remote.journal.state;
  expect({
    title,
    isArchived: archived !== undefined,
    tags: tags.toSorted(),
    notes: notesOf(remote)?.split("\n\n").sort() ?? [],
  }).toEqual({ ...expected, tags: expected.tags.sort(), notes: expected.notes.sort() });
});
