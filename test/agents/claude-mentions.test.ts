import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { say, think } from "../support/agents/model-server";
import { allObjects, fakeToken } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const picture = Buffer.from(PICTURE, "base64");
const thought = (text: string) => [...think(text, btoa(text)), ...say("Noted.")];
const deleteLogs = ({ repo, env }: Claude) => repo.write({ [`${env.CLAUDE_CONFIG_DIR}/projects`]: null });

/** What the model is sent once a further turn has been taken back, which makes `resume` rebuild. */
async function sentAfterRebuild(claude: Claude): Promise<string> {
  expect(claude.resume().rebuilt).toBe(true);
  await claude.ask("Go on");
  expect(claude.model.refusals).toEqual([]);
  claude.repo.json("undo");
  return claude.sent();
}

async function takeOneBack(claude: Claude): Promise<void> {
  await claude.ask("One too many");
  claude.repo.json("undo");
}

function storesPicture({ repo }: Claude): boolean {
  repo.write({ [`${repo.base}/picture`]: picture });
  return repo.exec(["git", "cat-file", "-e", repo.git("hash-object", `${repo.base}/picture`)]).exitCode === 0;
}

test("what was mentioned outlasts Claude Code's log, and `purge` and `edit` reach it", async () => {
  await using claude = new Claude({ "spec.md": "Beans need poles.\n", "bed/plan.md": "North row.\n" });
  const { repo } = claude;
  const token = fakeToken();
  repo.write({ [`${repo.base}/outside.md`]: `Water daily, ${token}\n`, ".mendcode.yaml": "edit: { enabled: true }\n" });
  // Codex's sandbox leaves such a folder in /tmp. It makes no other project of what lies there.
  mkdirSync(`${repo.base}/.git`);
  await claude.ask(`Follow @spec.md @bed @${repo.base}/outside.md`, thought("Poles."));
  repo.write({ "leaf.png": picture });
  await claude.ask("Look at @leaf.png");
  await claude.ask("Carry on");
  deleteLogs(claude);

  const whole = await sentAfterRebuild(claude);
  for (const kept of ["Beans need poles.", "plan.md", "Water daily, ‹secret:1›", PICTURE])
    expect(whole).toContain(kept);
  expect(whole).not.toContain('"signature"');
  expect(allObjects(repo)).not.toMatch(new RegExp(`${token.slice(4)}|prompt_snapshot|skill_listing`));

  expect(storesPicture(claude)).toBe(true);
  repo.write({ "leaf.png": null });
  repo.json("purge", "leaf.png", "--yes");
  repo.json("purge", "--text", "Water daily", "--yes");
  expect(storesPicture(claude)).toBe(false);
  expect(await sentAfterRebuild(claude)).toMatch(/Beans need poles.*‹purged›, ‹secret:1›/);

  repo.json("edit", "1", "2", "--delete");
  repo.json("edit", "1", "1", "--delete");
  const rest = await sentAfterRebuild(claude);
  expect(rest).toContain("Carry on");
  expect(rest).not.toContain("Beans need poles.");
});

test("a mentioned file that snapshots leave out is not stored, and only a credential file is lost by that", async () => {
  await using claude = new Claude({ ".gitignore": "private/\n" });
  const { repo } = claude;
  repo.write({ "private/diary.md": "Dear diary\n", "private/leaf.png": picture, ".env": "# Staging cluster\n" });
  symlinkSync("private/diary.md", `${repo.root}/link.md`);
  await claude.ask("Read @private/diary.md @private/leaf.png @link.md", thought("A diary."));
  await claude.ask("Read @.env", [...think("Settings.", "c2lnbmVk"), ...shell("true")]);
  await takeOneBack(claude);
  expect(claude.sent()).toContain("Staging cluster");

  const sent = await sentAfterRebuild(claude);
  for (const kept of ["Dear diary", PICTURE, "A diary."]) expect(sent).toContain(kept);
  expect(sent).not.toMatch(/Staging cluster|Settings\./);
  expect(allObjects(repo)).not.toMatch(/Dear diary|Staging cluster/);
  expect(storesPicture(claude)).toBe(false);
});

test("an imported conversation keeps what was mentioned, unless that is protected", async () => {
  await using claude = new Claude({ "spec.md": "Beans need poles.\n", ".gitignore": "diary.md\n" });
  const { repo } = claude;
  repo.write({ "diary.md": "Dear diary\n" });
  repo.json("init", "--remove", "--yes");
  await claude.ask("Follow @spec.md @diary.md", thought("Poles."));
  repo.json("import", claude.logs()[0]);
  deleteLogs(claude);
  const [{ id }] = repo.json("sessions").sessions;

  claude.resume(id);
  await claude.ask("Go on");
  expect(claude.sent()).toContain("Beans need poles.");
  expect(claude.model.refusals).toEqual([]);
  expect(allObjects(repo)).not.toContain("Dear diary");
});

test("thinking is kept up to the first change, and so is all that was thought after a rebuild", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const thoughts = (sent: string) => sent.match(/(?<="thinking":")\w+/g);
  await claude.ask("Plant apples", thought("one"));
  await claude.ask("Plant beans", thought("two"));
  await claude.ask("Plant corn", thought("three"));
  repo.write({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  repo.json("edit", "2", "1", "--text", "Plant peas");
  claude.resume();
  await claude.ask("Plant dill", thought("four"));
  expect(thoughts(claude.sent())).toEqual(["one"]);

  await takeOneBack(claude);
  expect(thoughts(await sentAfterRebuild(claude))).toEqual(["one", "four"]);
});
