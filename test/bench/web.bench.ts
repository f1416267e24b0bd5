/** The page on a long session and a long diff, against short ones: from the address to the first changed line. */
import type { Browser } from "playwright-core";
import { type Sandbox, sandbox } from "../support/sandbox";
import { launchChromium, startUi } from "../support/scenarios/web";
import { generateHistory } from "./history";
import { PAIRS, Pairs, type Row, WARM_UP } from "./timing";

/** Each opening has a server of its own, so that only the caches on disk are warm. */
async function timeOpening(browser: Browser, repo: Sandbox, session: string): Promise<number> {
  await using ui = await startUi(repo);
  await using page = await browser.newPage();
  await page.addInitScript(`window.shownAt = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector("ins") && document.querySelector(".turn-list a")) resolve(performance.now());
  }).observe(document, { childList: true, subtree: true }))`);
  await page.goto(ui.at("session", { session }));
  return await page.evaluate("window.shownAt");
}

function withDiff(lines: number): { repo: Sandbox; session: string } {
  const code = (factor) =>
    Array.from({ length: lines / 2 }, (_, at) => `export const value${at} = scale(${at}, ${factor});\n`).join("");
  const repo = sandbox({ "a.ts": code("small") });
  return { repo, session: repo.turn("Rescale", { "a.ts": code("large") }).session };
}

async function withTurns(turns: number): Promise<{ repo: Sandbox; session: string }> {
  const repo = sandbox({ "a.txt": "0\n" });
  const [session] = await generateHistory(repo, { turns });
  return { repo, session };
}

export default async function benchWeb(): Promise<Row[]> {
  await using browser = await launchChromium();
  const cases = {
    "a session, 10,000 ÷ 10 turns": [await withTurns(10_000), await withTurns(10)],
    "a diff, 5,000 ÷ 50 lines": [withDiff(5000), withDiff(50)],
  };
  const pairs = new Pairs();
  const firsts: Row[] = [];
  for (const [name, [large, small]] of Object.entries(cases)) {
    using _large = large.repo;
    using _small = small.repo;
    for (let pair = 0; pair < WARM_UP + PAIRS; pair++) {
      const baseline = await timeOpening(browser, small.repo, small.session);
      const ms = await timeOpening(browser, large.repo, large.session);
      pairs.add(name, ms, baseline);
      if (pair === 0)
        firsts.push({ measure: `${name}, with no cache`, ms, "baseline ms": baseline, value: ms / baseline });
    }
  }
  return [...pairs.rows(2), ...firsts];
}
