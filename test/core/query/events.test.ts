import { expect, spyOn, test } from "bun:test";
import { type EventsRequest, type LoggedEvent, queryEvents } from "../../../core/query/events";
import { locked } from "../../../core/record/lock";
import { startSession } from "../../../core/record/turns";
import { Journal } from "../../../core/store/journal";
import { readEvents } from "../../../core/store/journal-events";
import { requireSession } from "../../../core/store/sessions";
import { Fixture } from "../../compatibility/fixture";
import { begun, ended } from "../../support/samples/events";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { daysAgo } from "../../support/scenarios/organise";

const seqsOf = (events: LoggedEvent[]) => events.map(({ seq }) => seq);
const oneTo = (last: number) => Array.from({ length: last }, (_, at) => at + 1);

/** Turns of 50 events each, the first and last of which begin and end it. */
function addTurns(repo: Sandbox, journal: Journal, turns: number, prompt = "Work") {
  const commit = repo.git("rev-parse", "HEAD");
  for (const _ of oneTo(turns)) {
    const number = journal.state.nextNumber;
    const beginning = { ...begun(number, { base: commit }), prompt };
    journal.append(beginning);
    for (const at of oneTo(48)) journal.append({ type: "tool_stepped", at, activity: beginning.turn.activity });
    journal.append({ ...ended(number), span: { ...ended(number).span, base: commit, commit } });
  }
}

function allPages(journal: Journal, request: EventsRequest): LoggedEvent[] {
  const page = queryEvents(journal, request);
  if (!page.more) return page.events;
  return request.after === undefined
    ? [...allPages(journal, { ...request, before: page.firstSeq ?? 0 }), ...page.events]
    : [...page.events, ...allPages(journal, { ...request, after: page.lastSeq ?? 0 })];
}

test("paging gives the whole log either way, and no page reads more for a log that is longer", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const workspace = await daysAgo(repo, 0);
  const { objects } = workspace.repository;
  const journal = startSession(workspace);
  const grown = (turns: number) => {
    addTurns(repo, journal, turns);
    locked(workspace, (writer) => journal.commit(writer));
    const opened = () => requireSession(workspace.repository, journal.id);
    const whole = allPages(opened(), { limit: 333 });
    expect(seqsOf(whole)).toEqual(oneTo(journal.state.events));
    expect(whole).toMatchObject(
      readEvents(objects, journal.tip ?? "").map(({ event: { type, at } }) => ({ type, at })),
    );
    expect(allPages(opened(), { after: 0, limit: 777 })).toEqual(whole);
    return [{}, { before: 300 }, { after: 0 }].map((request) => {
      using read = spyOn(objects, "read");
      expect(queryEvents(opened(), request).events).toHaveLength(200);
      return read.mock.calls.length;
    });
  };
  const [short, long] = [grown(20), grown(100)];
  expect(Math.min(...short)).toBeGreaterThan(0);
  expect(long.map((reads, at) => reads < 1.5 * Number(short[at]))).toEqual([true, true, true]);
});

test("a log that has been written anew, or whose cache is damaged, is read as it is now", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const workspace = await daysAgo(repo, 0);
  const old = startSession(workspace);
  const rewritten = new Journal(workspace.repository, old.id, old.tip);
  addTurns(repo, old, 12, "Before");
  addTurns(repo, rewritten, 12, "After");
  const firstPrompt = (journal: Journal) => queryEvents(journal, { after: 1, limit: 1 }).events[0]?.prompt;
  expect([firstPrompt(old), firstPrompt(rewritten)]).toEqual(["Before", "After"]);
  const cache = `${workspace.repository.cacheDir}/events/${old.id}`;
  repo.write({ [cache]: repo.read(cache).slice(0, 30) });
  expect(firstPrompt(rewritten)).toBe("After");
});

test("the events of an undone turn are left out unless asked for, until it is redone", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  repo.turn("Stays", {});
  repo.turn("Regretted \u001b[31m", { "a.txt": "two\n" });
  repo.json("label", "oops");
  repo.json("undo");
  const all = repo.json("session", "events", "--undone");
  const shown = repo.json("session", "events");
  expect(shown.events).toEqual(all.events.filter(({ turnNumber }: LoggedEvent) => turnNumber !== 2));
  expect(all.events.at(-2)).toMatchObject({ type: "labelled", undone: true });
  expect(shown).toMatchObject({ firstSeq: 1, lastSeq: all.events.length, more: false, sessionLastSeq: all.lastSeq });
  const { stdout, stderr } = repo.run("session", "events", "--limit", "2");
  expect(stdout).toMatch(/^ *\d+ .* turn_ended +turn 1 +completed\n *\d+ .* undone +turn 2\n$/);
  expect(stderr).toContain(`--before ${shown.events.at(-2).seq}`);
  const beyond = repo.json("session", "events", "--after", String(all.lastSeq));
  expect(beyond).toMatchObject({ events: [], firstSeq: null, lastSeq: null, more: false });
  repo.json("redo");
  expect(repo.run("session", "events").stdout).toMatch(/turn_begun +turn 2 +.*Regretted\n/);
  for (const wrong of [
    ["--limit", "1001"],
    ["--before", "x"],
    ["--before", "2", "--after", "1"],
  ])
    expect(repo.run("session", "events", ...wrong).exitCode).toBe(2);
});

test("in format 1, where each event is a commit, an undone turn's events are found too", () => {
  using repo = new Fixture("history");
  const { events } = repo.json("session", "events", repo.ids.told, "--undone");
  const beginning = events.findIndex(({ prompt }: LoggedEvent) => prompt === "Taken back");
  const end = events.findIndex(({ type }: LoggedEvent, at: number) => at > beginning && type === "turn_ended");
  expect(events.filter(({ undone }: LoggedEvent) => undone)).toEqual(events.slice(beginning, end + 1));
  expect(end).toBeGreaterThan(beginning);
});
