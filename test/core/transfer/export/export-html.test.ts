import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { type Sandbox, sandbox } from "../../../support/sandbox";
import { call, HOSTILE, numbered, reply, talk, thought } from "../../../support/scenarios/export";
import { launchChromium } from "../../../support/scenarios/web";
import { lacks } from "../../../support/system/tools";

const REPLY =
  "# Result\n\n| Case | Charges |\n|---|--:|\n| Retry | 1 |\n\n```ts\nlet a;\n```\n\n[Guide](https://example.com/)";
const FOLDED = { Tools: "output 300", Thinking: "A second thought.", Diffs: "row 1999" };

describe.skipIf(lacks("chromium"))("the page in Chromium", () => {
  let repo: Sandbox;
  let browser: Browser;

  beforeAll(async () => {
    repo = sandbox({ "a.ts": "keep\nconst limit = 1;\n" });
    const wide = "W".repeat(400);
    talk(repo, HOSTILE, [thought(HOSTILE), call(HOSTILE, { [HOSTILE]: HOSTILE }, HOSTILE), reply(HOSTILE)], {
      '"><img src=x>.txt': HOSTILE,
    });
    repo.json("label", '"><script>1</script>');
    const long = [reply(`${wide}\n\n\`\`\`"><i>\n${wide}\n\`\`\`\n\n|${wide}|\n|-|`), { kind: HOSTILE, text: HOSTILE }];
    talk(repo, wide, long, { [wide.slice(200)]: wide });
    const items = [thought(`First.\n\n${FOLDED.Thinking}`), call("Bash", {}, numbered("output", 300)), reply(REPLY)];
    talk(repo, "  Fix __init__", items, { "a.ts": "keep\nconst limit = 20;\n", "big.txt": numbered("row", 2500) });
    repo.json("export", "-o", `${repo.base}/page.html`);
    browser = await launchChromium();
  });

  afterAll(async () => {
    await browser?.close();
    repo?.[Symbol.dispose]();
  });

  /** `events` gathers each request and each complaint of the browser's. */
  async function open(options: BrowserContextOptions = {}, events: string[] = []): Promise<Page> {
    const page = await browser.newPage({ offline: true, ...options });
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    await page.goto(`file://${repo.base}/page.html`);
    return page;
  }

  async function shown(page: Page): Promise<string[]> {
    const text = await page.innerText("main");
    return Object.entries(FOLDED).flatMap(([kind, words]) => (text.includes(words) ? [kind] : []));
  }

  test("recorded text stays text, and nothing loads or runs, even without the policy", async () => {
    const events: string[] = [];
    await using page = await open({ bypassCSP: true }, events);

    expect(await page.title()).toStartWith("</title></style>");
    expect(await page.locator("body :is(script, img, iframe, style, i, [onerror], [style])").count()).toBe(0);
    expect(await page.locator('a[href]:not([href^="#turn-"], [href^="http"])').count()).toBe(0);
    expect(await page.innerText("#turn-1 .prompt p")).toStartWith(HOSTILE.split("\n", 3).join("\n"));
    expect(await page.textContent("body")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    expect(events).toEqual([page.url()]);
  });

  test("the policy lets the page's own style through, and stops a script", async () => {
    const events: string[] = [];
    await using page = await open({}, events);

    expect(events).toEqual([page.url()]);
    expect(await page.getAttribute("meta[http-equiv=Content-Security-Policy]", "content")).toStartWith(
      "default-src 'none'",
    );
    await page.evaluate(`document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" }))`);
    expect<unknown>(await page.evaluate("typeof ran")).toBe("undefined");
  });

  test("code has colours but keeps its spacing, and a lockfile starts folded", async () => {
    using other = sandbox({ "a.ts": "let count = 1;\n" });
    other.turn("Install", { "a.ts": "let count = 2;\n", "yarn.lock": "left-pad\n" });
    other.json("export", "-o", `${other.base}/page.html`);
    await using page = await browser.newPage({ offline: true });
    await page.goto(`file://${other.base}/page.html`);
    const style = (selector: string) =>
      page
        .locator(selector)
        .first()
        .evaluate((it) => ({ color: getComputedStyle(it).color, padding: getComputedStyle(it).padding }));

    expect(await page.innerText("ins .keyword")).toBe("let");
    expect(await page.innerText("ins mark .constant")).toBe("2");
    expect((await style("ins .keyword")).color).not.toBe((await style("ins")).color);
    expect((await style("ins .keyword")).padding).toBe("0px");
    expect(await page.innerText("details.file:not([open])")).toMatch(/yarn\.lock[\s\S]*generated/);
    expect(await page.innerText("main")).not.toContain("left-pad");
  });

  test("a reply is rendered, a prompt is as typed, and a diff has numbers, marks and a limit", async () => {
    await using page = await open();
    const texts = (selector: string) => page.locator(`#turn-3 ${selector}`).allTextContents();

    expect(await texts(".reply :is(h3, td.right, pre, a[href])")).toEqual(["Result", "1", "let a;\n", "Guide"]);
    expect(await texts(".prompt p")).toEqual(["  Fix __init__"]);
    expect(await texts(':is([data-old="2"] del, [data-new="2"] ins) mark')).toEqual(["1", "20"]);
    expect((await texts(".hunk")).at(-1)).toContain("truncated: 501 lines");
  });

  test("toggles and the list of turns work with scripts turned off", async () => {
    await using page = await open({ javaScriptEnabled: false });

    expect(await shown(page)).toEqual([]);
    for (const kind of Object.keys(FOLDED)) {
      await page.getByLabel(kind).check();
      expect(await shown(page)).toEqual([kind]);
      await page.getByLabel(kind).uncheck();
    }
    await page.click("nav li:nth-child(3) a");
    expect(await page.innerText(".turn:target h2")).toBe("Turn 3");
    await page.click("#turn-3 .tool summary");
    expect(await shown(page)).toEqual(["Tools"]);
  });

  test("the colours follow the system, but print is light and shows everything", async () => {
    await using page = await open({ viewport: { width: 700, height: 900 } });
    const red = async () => Number(/\d+/.exec(await page.evaluate("getComputedStyle(document.body).backgroundColor")));

    expect(await red()).toBeGreaterThan(240);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await red()).toBeLessThan(40);
    await page.emulateMedia({ media: "print" });
    expect(await red()).toBe(255);
    expect(await shown(page)).toEqual(Object.keys(FOLDED));
    const clipped = `[...document.querySelectorAll("pre, pre code, .scroll")].filter(
      (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1).length`;
    expect<unknown>(await page.evaluate(clipped)).toBe(0);
  });

  test.each([320, 1280])("at %d pixels nothing makes the page scroll sideways", async (width) => {
    await using page = await open({ viewport: { width, height: 800 } });
    for (const kind of Object.keys(FOLDED)) await page.getByLabel(kind).check();
    expect<unknown>(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
  });
});
