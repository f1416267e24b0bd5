/** The numbers are those of the cases in core/transfer/share/deliver.ts. */
import { afterAll, expect, test } from "bun:test";
import type { Event } from "../../../../core/model/events";
import { Journal } from "../../../../core/store/journal";
import { writeSessionCommit } from "../../../../core/store/turn-commit";
import { deliver, untilIdle } from "../../../../core/transfer/share/deliver";
import { readEventLog } from "../../../../core/transfer/share/event-log";
import { emptySnapshot } from "../../../../git/snapshot/snapshot";
import { begun, ended, STARTED, span } from "../../../support/samples/events";
import { open } from "../../../support/samples/git-layer";
import { sandbox } from "../../../support/sandbox";

const repo = sandbox({ "a.txt": "one\n" });
afterAll(() => repo[Symbol.dispose]());
const repository = open(repo);
const { objects } = repository;

function commitOn(parent: string | undefined, subject: string): string {
  return writeSessionCommit(objects, { parent, at: 1, subject, trailers: {}, snapshot: emptySnapshot(objects) });
}

/** `1 2 3'` is three turns, of which the last is not the turn `3`. A turn that ends in `…` is still running. */
function session(turns: string, ...more: Event[]): string {
  const journal = new Journal(repository, "s");
  journal.append(STARTED);
  for (const name of turns.split(" ")) {
    const number = Number.parseInt(name, 10);
    const base = journal.state.tip ?? commitOn(undefined, "Start");
    journal.append(begun(number, { turnId: name, base }));
    if (!name.endsWith("…"))
      journal.append({ ...ended(number), span: { ...span(number), base, commit: commitOn(base, name) } });
  }
  for (const event of more) journal.append(event);
  return journal.tip ?? "";
}

const logOf = (tip: string, id = "s") => untilIdle(repository, readEventLog(objects, id, tip));
const holding = (tip?: string) => ({ tips: new Map(tip ? [["s", tip]] : []) });

test.each([
  ["1: new", "1 2 3", "", "new", 3],
  ["2: behind", "1 2 3", "1 2", "updated", 1],
  ["3: level", "1 2 3", "1 2 3", "up_to_date", 0],
  ["3: ahead", "1 2 3", "1 2 3 4", "ahead", 0],
  ["4: diverged", "1 2 3", "1 2 3'", "forked", 1],
  ["7: the sender's turn is running", "1 2 3…", "1", "updated", 1],
  ["8: the receiver's turn is running, ahead", "1 2", "1 2 3…", "ahead", 0],
  ["8: the receiver's turn is running, diverged", "1 2 3", "1 2 3…", "forked", 1],
])("case %s", (_, sent, held, status, newTurns) => {
  const before = held ? session(held) : undefined;
  const receiver = holding(before);
  expect(deliver(repository, logOf(session(sent)), receiver)).toMatchObject({ status, newTurns });
  expect(receiver.tips.get("s") !== before).toBe(status === "new" || status === "updated");
});

test("case 1: a session that the receiver has deleted does not come back", () => {
  const receiver = { ...holding(), hasDeleted: () => true };
  expect(deliver(repository, logOf(session("1")), receiver).status).toBe("deleted");
  expect(receiver.tips.size).toBe(0);
});

test("case 5: a diverged fork follows the session that it copies, both ways", () => {
  const receiver = holding(session("1 2'"));
  const { id } = deliver(repository, logOf(session("1 2")), receiver);
  expect(deliver(repository, logOf(session("1 2 3")), receiver)).toMatchObject({ id, status: "updated", newTurns: 1 });
  const fork = logOf(receiver.tips.get(id) ?? "", id);
  expect(deliver(repository, fork, holding(session("1 2")))).toMatchObject({ id: "s", status: "updated", newTurns: 1 });
});

test("case 6: organising a session on both sides does not fork it", () => {
  const sent = session("1", { type: "tagged", at: 50, tags: ["bug"] }, { type: "renamed", at: 51, title: "Sent" });
  const held = session("1", { type: "tagged", at: 60, tags: ["ui"] });
  const { status, journal } = deliver(repository, logOf(sent), holding(held));
  expect(status).toBe("updated");
  expect(journal?.state).toMatchObject({ tags: ["bug", "ui"], title: "Sent" });
});
