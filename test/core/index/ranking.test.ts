import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { stretchOf, technicalText, writeLog } from "../../support/scenarios/search-corpus";
import { LABELLED } from "./labelled-queries";

const CHORES = ["Go on", "Run the tests", "Fix the types", "Tidy that up", "Read the docs first", "Check it again"];

/** One is a phrase that some tool's output has whole. The rest use words that their turns lack in every form. */
const MISSED = [
  "users getting logged out",
  "how did we fix large uploads timing out?",
  "streaming upload",
  "faster installs",
  "login throttling",
  "how many login attempts are allowed?",
];

test("nearly every labelled query finds its turn among the first three, amid long tool output", () => {
  using repo = sandbox();
  const text = technicalText();
  const outputs = (seed, count) => Array.from({ length: count }, (_, at) => stretchOf(text, `${seed} ${at}`, 8000));
  const turns = LABELLED.flatMap(({ prompt, reply }, at) => [
    { prompt, reply, outputs: outputs(prompt, 2) },
    // Their replies are technical prose too, so that what was said has rivals.
    ...CHORES.map((chore) => ({
      prompt: chore,
      reply: stretchOf(text, `reply ${chore} ${at}`, 400),
      outputs: outputs(`${chore} ${at}`, 6),
    })),
  ]);
  repo.json("import", writeLog(`${repo.base}/logs`, 1, turns));

  const places = LABELLED.flatMap(({ prompt, queries }) =>
    queries.map((query) => {
      const { hits } = repo.json("search", query);
      return { query, place: hits.findIndex(({ preview }) => prompt.startsWith(preview.slice(0, 30))) + 1 };
    }),
  );
  const missed = places.filter(({ place }) => place === 0 || place > 3).map(({ query }) => query);
  const meanReciprocalRank = places.reduce((sum, { place }) => sum + (place && 1 / place), 0) / places.length;
  expect(missed).toEqual(MISSED);
  expect(meanReciprocalRank).toBeGreaterThan(0.85);
});
