import { expect, test } from "bun:test";
import fc from "fast-check";
import { eventSchema } from "../../../core/model/events";
import { fingerprint } from "../../../core/model/fingerprint";
import { fold } from "../../../core/model/update";
import { parseStored } from "../../../git/base/stored-json";
import type { ModelSession, Tree } from "../../support/model/model";
import { FAMILY_OPERATIONS } from "../../support/model/model-family";
import { OPERATIONS, turn, type World } from "../../support/model/model-operations";
import { type Sandbox, sandbox } from "../../support/sandbox";

/** For a longer search: `MENDCODE_SEED=7 MENDCODE_RUNS=200`. */
const SEARCH = { seed: Number(process.env.MENDCODE_SEED ?? 1), numRuns: Number(process.env.MENDCODE_RUNS ?? 4) };

function filesIn(repo: Sandbox, directory: string): Tree {
  const entries = Object.entries(repo.state(directory)).filter(([, entry]) => !entry.startsWith("folder"));
  return Object.fromEntries(
    entries.map(([path, entry]) => [Buffer.from(path, "latin1").toString(), entry.replace(/^file /, "")]),
  );
}

function expectTimeline(repo: Sandbox, { id, turns }: ModelSession, ...selection: string[]): void {
  const shown = repo.json(...selection, "timeline", "--limit", "1000");
  expect(shown.session).toBe(id);
  expect(shown.turns.map(({ number, reverted, label }: Record<string, unknown>) => [number, reverted, label])).toEqual(
    turns.map(({ number, undone, label }) => [number, undone, label]),
  );
}

/** Reads the journal with real git. */
function expectEventsToGiveHead(repo: Sandbox, id: string): void {
  const ref = `mendcode/journal/${id}`;
  const script = `for commit in $(git rev-list --first-parent --reverse ${ref})
    do git show $commit:events-1.jsonl; done`;
  const texts = repo.sh(script).trimEnd().split("\n");
  const session = fold(texts.map((text) => parseStored(eventSchema(), text, "An event")));
  expect(session?.state).toEqual(JSON.parse(repo.git("show", `${ref}:head.json`)));
  expect(repo.git("log", "-1", "--format=%B", ref)).toContain(`Fingerprint: ${session && fingerprint(session.state)}`);
  expect(repo.git("rev-parse", `mendcode/sessions/${id}`)).toBe(String(session?.state.tip));
}

test("any run of turns, edits, undos, redos, reverts, labels, forks, switches, merges and gc ends as the model says", () => {
  const seen = new Set<string>();
  const property = fc.property(
    fc.array(fc.oneof(...OPERATIONS, ...FAMILY_OPERATIONS), { minLength: 40, maxLength: 60 }),
    (operations) => {
      using repo = sandbox({ one: "a", "src/a": "b" });
      const files = filesIn(repo, repo.root);
      const first: ModelSession = { id: "", directory: repo.root, files, turns: [], redo: [] };
      const world: World = { repo, current: [first], left: [], seen };
      turn([["two", "644 a"]])(world, first);

      for (const operation of operations) {
        operation.run(world);
        for (const session of world.current) {
          expect(filesIn(repo, session.directory)).toEqual(session.files);
          expectTimeline(repo, session, "-C", session.directory);
        }
      }

      repo.git("gc", "--quiet", "--prune=now");
      expect(repo.fsck()).toBe("");
      for (const session of [...world.current, ...world.left]) {
        expectTimeline(repo, session, "-s", session.id);
        expectEventsToGiveHead(repo, session.id);
      }
    },
  );
  fc.assert(property, { ...SEARCH, unbiased: true, includeErrorInReport: true, endOnFailure: true });

  const endings = ["undo", "redo", "revert", "fork", "switch", "merge"].flatMap((name) => [
    `${name} ok`,
    `${name} conflict`,
  ]);
  const wanted = [...endings, "label ok", "undo nothing_to_undo", "redo nothing_to_redo", "merge nothing_new"];
  expect(
    wanted.filter((ending) => !seen.has(ending)),
    "what the search never came to",
  ).toEqual([]);
}, 900_000);
