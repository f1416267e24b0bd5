/**
 * The model's request after mendcode has rebuilt a conversation, against the one after the agent's own resume of the
 * same turns. The scripted servers refuse what the vendors' APIs would.
 */
import { describe, expect, test } from "bun:test";
import { canonical } from "../support/agents/vendor-rules";
import { type Driver, isSpared, PROFILES, type Profile } from "./profiles/profile";

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
/** Enough that a summary is shorter, and that an agent which keeps the newest messages whole has older ones. */
const LONG_TEXT = Array.from({ length: 2000 }, (_, at) => Bun.hash(String(at))).join(" ");

/** Without the pause, an agent may see the command end before it has read all of the output. */
const LARGE_RESULT = "seq 100001 130000; sleep 0.3";

/** A turn with a mentioned file, an image, reasoning, and a result that is too large for any agent to send whole. */
async function richTurn({ rig: { repo }, ask, think, shell, say }: Driver, ready?): Promise<void> {
  repo.write({ "spec.md": "Beans need poles.\n", "leaf.png": Buffer.from(PICTURE, "base64") });
  const steps = [
    [...think("Count first."), ...shell(LARGE_RESULT)],
    [...think("That will do."), ...say("Followed.")],
  ];
  await ask(ready, "Follow the plan", steps, ["spec.md", "leaf.png"]);
  // A rebuild must not get the content from the file again.
  repo.write({ "spec.md": "Nothing is planned.\n", "leaf.png": null });
}

/** Resumes, sends one prompt, and takes that turn back. Returns the entries of its request, as JSON. */
async function probe({ rig: { repo, model }, ask, request }: Driver, rebuilt: boolean, ...flags: string[]) {
  const ready = repo.json("resume", ...flags);
  expect(ready.rebuilt).toBe(rebuilt);
  model.refusals.length = 0;
  await ask(ready, "What next?", []);
  if (rebuilt) expect(model.refusals).toEqual([]);
  repo.json("undo");
  return request().map((entry) => JSON.stringify(canonical(entry)));
}

function expectSame(ours: string[], own: string[], { mayMove, leftOut }: Profile): void {
  const sorted = (entries: string[]) => Object.groupBy(entries, (entry) => (mayMove?.test(entry) ? "moved" : "fixed"));
  expect(sorted(ours)).toEqual(sorted(own.filter((entry) => !leftOut?.test(entry))));
}

describe.each(Object.entries(PROFILES))("%s", (agent, profile) => {
  const { start, pastesFiles, reasoning } = profile;

  test("a rebuild sends what the agent's own resume does, and after an edit nothing that is refused", async () => {
    const driver = start();
    await using rig = driver.rig;
    const { repo } = rig;
    await richTurn(driver);
    const own = await probe(driver, false);
    expect(own.join()).toMatch(/"(?:data:)?image\/(?:png|jpeg)/);
    // Each agent keeps another excerpt.
    expect(own.join()).toMatch(/1\d{5}\\+n1\d{5}/);
    expect(own.join()).toMatch(reasoning);
    expect(own.join().includes("Beans need poles.")).toBe(pastesFiles);
    expectSame(await probe(driver, true), own, profile);

    repo.write({ ".mendcode.yaml": "edit: { enabled: true }\n" });
    const call = repo.json("edit", "1").parts.findLast(({ kind }) => kind === "tool");
    repo.json("edit", "1", call.address, "--text", "Many numbers");
    expect((await probe(driver, true)).join()).toMatch(/Follow the plan.*Many numbers.*Followed\./);
    expect(repo.json("status").faults).toEqual([]);
  });

  const further = test.skipIf(isSpared(agent));

  further("so does a rebuild after a compaction, and with --drop-reasoning another account can go on", async () => {
    const driver = start();
    await using rig = driver.rig;
    const { repo, model } = rig;
    const { ask, think, say, shell } = driver;
    await ask(undefined, "Tell a story", [say(`Once upon a time ${LONG_TEXT}`)]);
    const ending = [[...think("An ending."), ...shell("true")], say("The end.")];
    await ask(repo.json("resume"), `Go on ${"and on ".repeat(300)}`, ending);
    await driver.compact(repo.json("resume"));
    await richTurn(driver, repo.json("resume"));
    const own = await probe(driver, false);
    expect(own.join()).not.toContain("Once upon a time");
    expect(own.join()).toContain("Followed.");
    expectSame(await probe(driver, true), own, profile);

    model.account = "second";
    const plain = (await probe(driver, true, "--drop-reasoning")).join();
    expect(plain).toMatch(/Follow the plan.*Followed\./);
    expect(plain).not.toMatch(/Count first|That will do/);
  });
});
