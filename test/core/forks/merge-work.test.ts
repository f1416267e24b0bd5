import { afterAll, expect, test } from "bun:test";
import { workToMerge } from "../../../core/forks/merge-work";
import { liveTurns } from "../../../core/model/state";
import { unmergedTurns } from "../../../core/store/family";
import { Journal } from "../../../core/store/journal";
import { writeSessionCommit } from "../../../core/store/turn-commit";
import { blobEntry, readTree, writeTree } from "../../../git/objects/tree";
import { emptySnapshot } from "../../../git/snapshot/snapshot";
import { SnapshotView } from "../../../git/snapshot/view";
import { begun, ended, STARTED, span, undone } from "../../support/samples/events";
import { open } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";

const repo = sandbox({ "a.txt": "one\n" });
afterAll(() => repo[Symbol.dispose]());
const repository = open(repo);
const { objects } = repository;

const namesIn = ({ snapshot }: SnapshotView) => [...readTree(objects, snapshot.files).keys()];

/** A commit with its parent's files, and one more. */
function adding(parent: string | undefined, name?: string, merged?: string): string {
  const names = [...(parent ? namesIn(SnapshotView.of(objects, parent)) : []), ...(name ? [name] : [])];
  const files = writeTree(objects, new Map(names.map((it) => [it, blobEntry(objects.write("blob", it))])));
  const snapshot = { ...emptySnapshot(objects), files };
  return writeSessionCommit(objects, { parent, merged, at: 1, subject: "Sample", trailers: {}, snapshot });
}

/** Each turn adds the file that it is named after. */
function turn(journal: Journal, name: string, fork?: Journal): void {
  const number = journal.state.nextNumber;
  const base = journal.state.tip ?? adding(undefined);
  const merged = fork && { session: fork.id, turns: unmergedTurns(fork, journal).files.map(({ turnId }) => turnId) };
  journal.append(begun(number, { turnId: name, base }));
  journal.append({
    ...ended(number),
    merged,
    span: { ...span(number), base, commit: adding(base, name, fork?.state.tip) },
  });
}

function undo(journal: Journal): void {
  const { last, tip } = journal.state;
  journal.append({ ...undone([last], { tip }), tip: journal.turn(last)?.spans[0].base ?? "" });
}

/** What happens once the parent has made the turns `a` and `b` and been forked, and the files that a merge brings. */
const CASES: [string, (parent: Journal, fork: Journal) => void, brought: string][] = [
  ["both went on", (parent, fork) => [turn(parent, "c"), turn(fork, "x")], "x"],
  ["the parent undid an inherited turn", (parent, fork) => [undo(parent), turn(fork, "x")], "x"],
  ["the fork undid an inherited turn", (_, fork) => [undo(fork), turn(fork, "x")], "x"],
  ["the fork was merged before", (parent, fork) => [turn(fork, "x"), turn(parent, "m", fork), turn(fork, "y")], "y"],
  [
    "that merge was undone",
    (parent, fork) => [turn(fork, "x"), turn(parent, "m", fork), undo(parent), turn(fork, "y")],
    "xy",
  ],
];

test.each(CASES)("a merge brings only the fork's unmerged turns when %s", (_, history, brought) => {
  const target = new Journal(repository, "s");
  target.append(STARTED);
  turn(target, "a");
  turn(target, "b");
  const source = new Journal(repository, "fork");
  source.append({ ...STARTED, id: "fork", parent: { session: "s", atTurn: 2 } });
  source.append({
    type: "history_inherited",
    at: 2,
    tip: target.state.tip ?? "",
    turns: [...liveTurns(target)].reverse(),
  });
  history(target, source);

  const turns = unmergedTurns(source, target).files;
  const { rounds } = workToMerge({ source, target, turns });
  expect(
    rounds
      .flat()
      .map(({ path }) => path)
      .join(""),
  ).toBe(brought);
});
