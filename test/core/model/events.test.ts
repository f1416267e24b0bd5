import { expect, test } from "bun:test";
import {
  commitsIn,
  commitsKeptBy,
  type Event,
  eventKey,
  eventTypes,
  isWork,
  mapCommits,
  organisedSubject,
} from "../../../core/model/events";
import { begun, ended, STARTED, span, USAGE, undone } from "../../support/samples/events";

/** Every id of a session's commit starts with `commit-` or `steps-`, so that a search of the JSON finds them all. */
const IDS = /(?:commit|steps)-\d+/g;
const project = { commit: "the project's own", branch: "main" };
const stepped = (number: number) => ({ ...span(number), steps: `steps-${number}` });
const turns = [1, 2].map((number) => ({
  turnId: `turn-${number}`,
  project,
  projectAfter: project,
  spans: [stepped(number), stepped(number + 10)],
}));
const keptOfTurns = ["commit-2", "commit-11", "commit-12"];

/** `key` follows the type and time in the event's key. A diverged fork's id is a hash of it, so it can never change. */
const ROWS: { event: object; kept?: string[]; key?: string; subject?: string }[] = [
  { event: STARTED },
  { event: { type: "history_inherited", tip: "commit-2", turns }, kept: keptOfTurns, key: "turn-1,turn-2" },
  { event: { type: "checkout_prepared", tip: "commit-2" }, kept: ["commit-2"] },
  { event: { type: "turns_imported", tip: "commit-2", turns }, kept: keptOfTurns, key: "turn-1,turn-2" },
  { event: begun(2, { project, steps: "steps-1" }), kept: ["commit-1"], key: "turn-2" },
  { event: { type: "tool_stepped", steps: "steps-1", activity: { watch: "calls", open: [] } } },
  { event: { ...ended(2), span: stepped(2), project }, kept: ["commit-2"] },
  {
    event: { type: "turn_supplemented", number: 2, span: stepped(3), usage: USAGE },
    kept: ["commit-3"],
    key: "2",
  },
  { event: { type: "turn_revised", number: 2, span: span(3) }, kept: ["commit-3"], key: "2" },
  { event: { type: "context_merged", turns: ["a", "b"] }, key: "a,b" },
  { event: undone([2]) },
  { event: { type: "redone", groups: 1 } },
  { event: { type: "rewound", numbers: [1] } },
  { event: { type: "labelled", number: 3, label: "good" }, key: "3", subject: "label 3" },
  { event: { type: "pinned", pinned: true }, subject: "pin" },
  { event: { type: "renamed", title: "New" }, subject: "title" },
  { event: { type: "tagged", tags: ["bug"] }, subject: "tags" },
  { event: { type: "archived" }, subject: "archive" },
  { event: { type: "restored" }, subject: "archive" },
  { event: { type: "settle_rules_set" }, subject: "settle rules" },
  { event: { type: "pull_request_linked" }, subject: "pull request" },
  { event: { type: "notes_written", text: "Notes" }, subject: "notes" },
];
const CASES = ROWS.map((row) => {
  const event = { ...row.event, at: 7 } as Event;
  return [event.type, { ...row, event }] as const;
});

test("every type of event has a row here", () => {
  expect(CASES.map(([type]): string => type).sort()).toEqual(eventTypes().sort());
});

test.each(CASES)("%s: each commit that it names is found and mapped, and nothing else changes", (_, { event }) => {
  const json = JSON.stringify(event);
  const { commits, steps } = commitsIn(event);
  expect([...commits, ...steps].sort()).toEqual([...(json.match(IDS) ?? [])].sort());

  const renamed = (id: string) => `new ${id}`;
  expect(JSON.stringify(mapCommits(event, { commit: renamed, steps: renamed }))).toBe(json.replace(IDS, renamed));

  const withoutFiles = mapCommits(event, { commit: renamed, steps: () => undefined, dropsSnapshots: true });
  expect(JSON.stringify(withoutFiles)).not.toMatch(/steps-|"hasSnapshot":true/);
  expect(eventKey(withoutFiles)).toBe(eventKey(event));
});

test.each(CASES)("%s: the commits that it keeps, its key, and whether it is work", (type, row) => {
  const { event, kept = [], key = "", subject } = row;
  expect(commitsKeptBy(event)).toEqual(kept);
  expect(eventKey(event)).toBe(`${type} 7 ${key}`);
  expect(organisedSubject(event)).toBe(subject);
  expect(isWork(event)).toBe(subject === undefined);
});

test("a field of a later version is carried along, and is not taken for a commit by its name", () => {
  const event = { ...ended(1), span: { ...span(1), link: { commit: "the user's" } } };
  expect(commitsIn(event).commits).toEqual(["commit-0", "commit-1"]);
  expect(mapCommits(event, { commit: () => "new", steps: () => "new" })).toMatchObject({
    span: { commit: "new", link: { commit: "the user's" } },
  });
});
