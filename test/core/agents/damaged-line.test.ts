import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { wholeRowsIn } from "../../../core/agents/shared/damaged-line";
import { HookSession } from "../../support/agents/hooks";
import { FORMATS, jsonLines, LINE_FORMATS } from "../../support/agents/logs";
import { seeded } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";
import { imported, prompts, saved } from "../../support/scenarios/importing";
import { spoken } from "../../support/scenarios/recording";

const A = { a: 'é "}{" \\' };
const B = { b: [{ c: 1 }] };
const [a, b] = [JSON.stringify(A), JSON.stringify(B)];
const TIMED = { id: 2, timestamp: "t" };

test.each([
  ["two rows", a + b, [A, B]],
  ["rows with CR between them", `${a}\r${b}\r`, [A, B]],
  ["zeros", "\0\0\0", []],
  ["rows around zeros", `${a}\0\0${b}`, [A, B]],
  ["a torn row, zeros and a row", `{"x":"te\0\0${b}`, [B]],
  ["a row and a torn one", `${a}{"x":{"y":1}`, [A]],
  ["a row torn in a string, and two rows", `{"x":"te${a}${b}`, [A, B]],
  ["a row torn after a backslash, and a row", `{"x":"te\\${a}`, [A]],
  ["a row torn after its own object", `{"x":${b}`, []],
  ["a row torn after its own object, and a row", `{"x":${b}${a}`, [A]],
  ["a row torn after a message of its own", `{"data":${JSON.stringify(TIMED)}`, []],
  ["a row torn before a value, and a row like it", `{"id":${JSON.stringify(TIMED)}`, [TIMED]],
  ["the end of a row", `\0\0${b},"z":${a}}`, []],
  ["a row torn after braces in a string", '{"x":"function () {}', []],
])("the whole rows in a line with %s", (_, text, rows) => {
  const line = Buffer.from(text);
  const found = wholeRowsIn(line);
  expect(found.map(({ value }) => value)).toEqual(rows);
  expect(found.map(({ start, end }) => JSON.parse(line.toString("utf8", start, end)))).toEqual(rows);
});

test("a row that is torn at any byte gives nothing, and does not hide the row after it", () => {
  const rows = [FORMATS.claude, FORMATS.codex, FORMATS.pi].flatMap((write) => {
    const log = write(['Twö {"a":{}} \\']);
    return log.map((row) => [Buffer.from(JSON.stringify(row)), log.at(-1)] as const);
  });
  const property = fc.property(fc.constantFrom(...rows), fc.nat(), ([row, next], at) => {
    const torn = row.subarray(0, 14 + (at % (row.length - 14)));
    expect(wholeRowsIn(torn)).toEqual([]);
    const spliced = Buffer.concat([torn, Buffer.from(JSON.stringify(next))]);
    expect(wholeRowsIn(spliced).map(({ value }) => value)).toEqual([next ?? {}]);
  });
  fc.assert(property, seeded(500));
});

test.each(Object.entries(LINE_FORMATS))("a damaged %s log gives the clean result, and names the lines", (_, write) => {
  using repo = sandbox();
  using clean = sandbox();
  const rows = write(["One", "Twö"]);
  const [first, second, third, fourth, ...rest] = rows.map((row) => JSON.stringify(row));
  const halfACharacter = Buffer.from('{"text":"ö').subarray(0, -1);
  const damaged = Buffer.concat([
    Buffer.from(`${"\0".repeat(99)}${first}\n${second}${third}\n{"type":"torn","te\n7\n`),
    halfACharacter,
    Buffer.from(`${fourth}\n${"\0".repeat(99)}\n${rest.join("\n")}\n`),
  ]);
  const { origin } = imported(clean, rows);
  const [session] = repo.json("import", saved(repo, damaged)).sessions;
  expect(session).toMatchObject({ origin, skipped: { damagedLines: 6, cutLines: 0 } });
  expect(session.notes.join()).toContain("lines 1, 2, 3, 4, 5 and 1 more");
  for (const turn of ["1", "2"]) expect(repo.json("show", turn).items).toEqual(clean.json("show", turn).items);
  expect(imported(repo, rows).state).toBe("unchanged");
});

test("a line that was cut short at one import is damaged at the next, and no turn comes twice", () => {
  using repo = sandbox();
  const rows = FORMATS.claude(["One", "Two"]);
  const crashed = `${jsonLines(rows.slice(0, 4))}{"type":"last-prompt","lastP`;
  expect(imported(repo, crashed).skipped).toMatchObject({ cutLines: 1, damagedLines: 0 });
  const { stderr, exitCode } = repo.run("import", saved(repo, crashed + jsonLines(rows.slice(4))));
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/1 damaged line.*damaged at line 5/s)]);
  expect(prompts(repo)).toEqual(["One", "Two"]);
});

test.each(["claude", "pi"] as const)("%s resumes without the result of a call whose row is torn", (format) => {
  using repo = sandbox();
  const lines = FORMATS[format](["One"]).map((row) => JSON.stringify(row));
  imported(repo, lines.map((line) => (/"(?:tool_use|toolCall)"/.test(line) ? line.slice(0, 40) : line)).join("\n"));
  const rebuilt = repo.sh(`find "$HOME" -name '*${repo.json("resume").nativeId}.jsonl' -exec cat {} +`);
  expect(rebuilt).toContain("Re: One");
  expect(rebuilt).not.toContain("a.txt");
});

test("live recording takes the rows of joined lines, in the turn and in the history before it", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const joinAllLines = () =>
    writeFileSync(agent.log, `${readFileSync(agent.log, "utf8").trim().replaceAll("\n", "\0")}\n`);
  agent.row("user", "Earlier");
  agent.row("assistant", [{ type: "text", text: "Long ago" }]);
  agent.prompt("Now");
  agent.row("assistant", [{ type: "text", text: "Looking" }]);
  joinAllLines();
  agent.stop();

  expect(spoken(repo)).toEqual(["user_message: Now", "agent_message: Looking", "agent_message: Done."]);
  repo.write({ [agent.log]: null });
  const { nativeId } = repo.json("resume");
  expect(repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`)).toMatch(/Earlier.*Long ago.*Now.*Looking/s);
});
