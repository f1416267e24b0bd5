import { expect, test } from "bun:test";
import axe from "axe-core";
import { showcase } from "../../support/scenarios/showcase";
import { launchChromium, openPage, startUi } from "../../support/scenarios/web";
import { lacks } from "../../support/system/tools";

/** Each view, and something that is there only once it has loaded whole. */
const VIEWS = {
  "": ".entry",
  session: "ins",
  review: "ins",
  family: "svg",
  compare: "ins",
  history: "ins",
  code: ".entry",
  file: ".run",
  commit: "ins",
  search: "mark",
  usage: ".by-project",
};
const SCREENS = [
  { viewport: { width: 1280, height: 1000 }, colorScheme: "light" },
  { viewport: { width: 400, height: 1600 }, colorScheme: "dark" },
] as const;

async function faultsOn(page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  const isTooWide = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...(isTooWide ? ["too wide"] : []),
  ];
}

test.skipIf(lacks("chromium"))("every view fits 400 pixels and passes axe's checks, light and dark", async () => {
  const { repo, session } = showcase();
  using _ = repo;
  await using ui = await startUi(repo);
  await using browser = await launchChromium();
  const faults: string[] = [];
  for (const screen of SCREENS) {
    await using page = await openPage(browser, ui.url, screen);
    const check = async (name) =>
      faults.push(...(await faultsOn(page)).map((fault) => `${screen.colorScheme} ${name}: ${fault}`));
    for (const [view, loaded] of Object.entries(VIEWS)) {
      await page.goto("about:blank");
      await page.goto(ui.at(view, { session, turn: 2, path: "src/checkout.ts", revision: "HEAD", q: "retry" }));
      await page.locator(loaded).first().waitFor();
      await check(view);
    }
    await page.goto(ui.at("session", { session }));
    await page.getByRole("button", { name: "Undo…" }).click();
    await page.locator("dialog del").first().waitFor();
    await check("dialog");
    faults.push(...page.problems);
  }
  expect(faults).toEqual([]);
  if (!process.env.UPDATE_DOCS) return;

  await using page = await openPage(browser, ui.at("session", { session, turn: 2 }), {
    viewport: { width: 1280, height: 960 },
  });
  await page.getByLabel("Side by side").check();
  await page.locator(".split").first().waitFor();
  await page.screenshot({ path: `${import.meta.dir}/../../../docs/ui.png` });
});
