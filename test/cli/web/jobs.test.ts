import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { Browser, Page } from "playwright-core";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { askPermission } from "../../support/scenarios/board";
import { call, HOSTILE, numbered, reply, talk, thought } from "../../support/scenarios/export";
import { lines, liveNumbers } from "../../support/scenarios/history";
import { gate } from "../../support/scenarios/recording";
import { launchChromium, openPage, startUi } from "../../support/scenarios/web";
import { lacks } from "../../support/system/tools";

const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

/** Says yes to the open dialog from the keyboard, and closes its report. */
async function confirm(page: Page, preview: RegExp, report: RegExp): Promise<void> {
  await sees(page, preview);
  await page.keyboard.press("Control+Enter");
  await sees(page, report);
  await page.getByRole("button", { name: "Close" }).click();
}

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  test("a session is followed as it waits, works and ends", async () => {
    using repo = sandbox({ "a.ts": "const limit = 1;\n" });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.url);
    await sees(page, "There is no open session.");

    const agent = new HookSession(repo);
    agent.prompt("Raise the limit");
    const endCall = askPermission(agent, "npm test");
    await page.getByRole("region", { name: "Waiting for you" }).getByText("npm test").waitFor();
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await sees(page, "No file has changed so far.");
    endCall("3 pass");
    agent.write({ "a.ts": "const limit = 20;\n" });
    expect(await page.locator("ins mark").innerText()).toBe("20");
    expect(await page.locator("ins .keyword").innerText()).toBe("const");
    await page.locator("summary", { hasText: "npm test" }).click();
    await sees(page, "3 pass");
    agent.stop("It is **20** now.");
    await page.getByRole("button", { name: "Undo…" }).waitFor();
    expect(await page.locator(".reply strong").innerText()).toBe("20");

    agent.prompt("Something else");
    await page.getByRole("link", { name: /Something else/ }).waitFor();
    expect(await page.getByRole("heading", { name: /^Turn/ }).innerText()).toBe("Turn 1");

    await ui.stop();
    await sees(page, /does not answer/);
    expect(await page.locator(".reply strong").count()).toBe(1);
    expect(page.problems).toEqual([]);
  });

  test("hunks are kept, dropped and commented on from the keyboard, and the rest is committed", async () => {
    using repo = sandbox({ "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" });
    const { session } = repo.turn("Shout", { "a.txt": "A\n", "b.txt": "B\n", "c.txt": "C\n" });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.at("review", { session }));
    await sees(page, "0 of 3 hunks decided");

    await page.keyboard.type("ycToo loud");
    await page.keyboard.press("Escape");
    await page.keyboard.type("x");
    await page.reload();
    await sees(page, "2 of 3 hunks decided");
    expect(await page.getByRole("button", { name: "Commit…" }).isDisabled()).toBe(true);
    await page.keyboard.type("a");
    await sees(page, "3 of 3 hunks decided");
    await page.keyboard.type("w");
    await confirm(page, /Would record the review: drop 1 hunk of b.txt/, /Reviewed turn 1/);
    expect(repo.json("show").prompt).toContain("Why: Too loud");

    await sees(page, "Every turn has been reviewed.");
    await page.keyboard.type("m");
    await page.getByLabel("Message").fill("Shout a little");
    await confirm(page, /Would commit/, /Committed turn/);
    expect(repo.git("show", "--name-only", "--format=%s")).toBe("Shout a little\n\na.txt\nc.txt");
    expect(repo.git("status", "--short")).toBe("");
    await page.getByRole("link", { name: /turn 1 of Shout/ }).click();
    await page.getByRole("heading", { name: "Turn 1" }).waitFor();
    expect(page.problems).toEqual([]);
  });

  test("a review and a commit keep up with what changes meanwhile, and a running commit cannot be closed", async () => {
    using repo = sandbox({ "a.txt": "a\n", "b.txt": "b\n" });
    const { session } = repo.turn("First thing", { "a.txt": "A\n", "b.txt": "B\n" });
    const hook = gate(repo);
    repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${hook.command}\n` });
    repo.sh("chmod +x .git/hooks/pre-commit");
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.at("review", { session }));

    await page.getByRole("textbox").first().fill("Good");
    await page.getByRole("button", { name: "Keep", exact: true }).first().click();
    await sees(page, "1 of 2 hunks decided");
    repo.write({ "b.txt": "b\n" });
    await page.evaluate('dispatchEvent(new Event("focus"))');
    await sees(page, "1 of 1 hunk decided");

    await page.getByRole("button", { name: "Commit…" }).click();
    await sees(page, /Would commit/);
    repo.turn("Second thing", { "c.txt": "c\n" });
    await page.keyboard.press("Control+Enter");
    await sees(page, /Something has changed meanwhile/);
    expect(await page.getByLabel("Message").inputValue()).toContain("Second thing");
    repo.git("switch", "-qc", "release");
    await page.keyboard.press("Control+Enter");
    await sees(page, /Would commit turns 1, 2 on branch release/);
    await page.keyboard.press("Control+Enter");
    await hook.reached();
    for (const _ of [1, 2]) await page.keyboard.press("Escape");
    hook.open();
    await sees(page, /Committed turns 1, 2/);
    expect(repo.git("log", "-1", "--format=%B")).toContain("Second thing");
  });

  test("a key decides on a hunk that is in sight", async () => {
    using repo = sandbox({ "keep.txt": "" });
    const { session } = repo.turn("Add", { "a.txt": numbered("a", 60), "b.txt": numbered("b", 60) });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.at("review", { session }));
    await sees(page, "a 60");
    await page.evaluate("scrollTo(0, 1e5)");
    await sees(page, "b 60");
    await page.evaluate("scrollTo(0, 1e5)");
    await page.keyboard.type("x");
    expect(await page.locator("section.drop .path").innerText()).toBe("b.txt");
  });

  test("undo shows its refusal and keeps a hand edit, and redo and label follow", async () => {
    using repo = sandbox({ "a.txt": lines() });
    const { session } = repo.turn("Edit", { "a.txt": lines({ 1: "turn" }) });
    repo.write({ "a.txt": lines({ 1: "turn", 9: "mine" }) });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.at("session", { session }));

    await page.getByRole("button", { name: "Undo…" }).click();
    await sees(page, "a.txt is no longer as turn 1 left it. Nothing was changed.");
    await page.keyboard.press("Control+Enter");
    await page.getByRole("button", { name: "Keep my edits" }).click();
    await confirm(page, /Would undo turn 1/, /Undid turn 1/);
    expect([repo.read("a.txt"), liveNumbers(repo)]).toEqual([lines({ 9: "mine" }), []]);

    await page.getByRole("button", { name: "Redo…" }).click();
    await confirm(page, /Would redo turn 1/, /Redid turn 1/);
    expect(repo.read("a.txt")).toBe(lines({ 1: "turn", 9: "mine" }));

    await page.getByRole("button", { name: "Label…" }).click();
    await page.getByRole("textbox").fill("12");
    await page.keyboard.press("Enter");
    await sees(page, /A bare number already names a turn/);
    await page.getByRole("textbox").fill("good");
    await page.keyboard.press("Enter");
    await sees(page, "“good”");
    expect(repo.json("timeline").turns[0].label).toBe("good");
    expect(page.problems).toEqual([]);
  });

  test("a fork is made, compared with its parent, and merged", async () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const { session } = repo.turn("Begin", { "a.txt": "b\n" });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.at("session", { session }));

    await page.getByRole("button", { name: "Fork…" }).click();
    await page.getByLabel("Title").fill("Beans");
    await confirm(page, /Would fork .*project-beans/, /Forked session/);
    await page.getByRole("heading", { name: "Beans" }).waitFor();
    repo.json("-C", "../project-beans", "run", "-m", "Add beans", "--", "sh", "-c", "echo beans > new.txt");
    await page.keyboard.type("p");
    expect(await page.locator("ins").innerText()).toBe("beans");
    await page.getByRole("button", { name: "Merge this one…" }).click();
    await confirm(page, /Would merge turn 2/, /Merged turn 2/);
    expect(repo.read("new.txt")).toBe("beans\n");

    await page.getByRole("link", { name: "Family" }).click();
    await sees(page, "2 sessions in this family");
    expect(await page.locator(".edge-fork, .edge-merge").count()).toBe(2);
    expect(page.problems).toEqual([]);
  });

  test("search leads to a turn, its file moves through the turns, and a line leads to its prompt", async () => {
    using repo = sandbox({ "long.txt": "" });
    for (const word of ["rebase", "squash", "amend"]) repo.turn(`Explain ${word}`, `echo ${word} >> a.txt`);
    repo.turn("Count", { "long.txt": numbered("row", 450) });
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.url);

    await sees(page, "To review");
    await page.keyboard.type("/sqaush\n");
    await page.getByRole("link", { name: "squash" }).click();
    await page.getByRole("link", { name: /turn 2 of/ }).click();
    await page.getByRole("link", { name: "Through the turns" }).click();
    await page.locator("ins", { hasText: "squash" }).waitFor();
    await page.getByRole("slider").press("ArrowRight");
    await page.locator("ins", { hasText: "amend" }).waitFor();
    expect(await page.locator(".code").allInnerTexts()).toEqual(["rebase", "squash", "amend"]);

    await page.goto(ui.at("file", { path: "a.txt" }));
    await page.locator(".run", { hasText: "amend" }).getByRole("link").click();
    await page.getByRole("heading", { name: "Turn 3" }).waitFor();
    await page.locator("[aria-keyshortcuts=j]:enabled").waitFor();
    await page.keyboard.type("j");
    await sees(page, /^row 99$/);
    expect(await page.locator("ins").count()).toBe(99);
    await page.getByRole("button", { name: "Show all" }).dispatchEvent("click");
    await sees(page, "row 450");
    expect(await page.locator("ins").count()).toBe(450);
    expect(page.problems).toEqual([]);
  });

  test("recorded text stays text in every view, even without the policy", async () => {
    using repo = sandbox();
    const path = '"><img src=x>\u202e.txt';
    talk(repo, HOSTILE, [thought(HOSTILE), call(HOSTILE, { [HOSTILE]: HOSTILE }, HOSTILE), reply(HOSTILE)], {
      [path]: HOSTILE,
    });
    const { session } = repo.json("label", '"><script>1</script>');
    repo.json("commit", "-m", HOSTILE);
    await using ui = await startUi(repo);
    await using page = await openPage(browser, ui.url, { bypassCSP: true });

    for (const view of ["", "session", "review", "family", "history", "code", "file", "commit", "search"]) {
      await page.goto("about:blank");
      await page.goto(ui.at(view, { session, path, revision: "HEAD", q: "desrever" }));
      await sees(page, /<\/title>/);
      for (const fold of await page.locator(":is(.call, .aside) > summary").all()) await fold.click();
      await page.locator(".loading").first().waitFor({ state: "detached" });
      expect(await page.locator("body :is(script, img, iframe, style, [onerror], a[href^=javascript])").count()).toBe(
        0,
      );
      expect(await page.textContent("body")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
    expect(page.problems).toEqual([]);
  });
});
