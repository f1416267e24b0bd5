import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";

const NOTES = ["session", "notes"];

test("a write names the version that it read, and a stale one fails", () => {
  using repo = sandbox();
  const { session } = repo.turn("Work", "true");
  expect(repo.json(...NOTES)).toEqual({ session, text: "", version: 0 });
  expect(repo.json(...NOTES, "--set", "one").version).toBe(1);
  for (const version of [[], ["--version", "0"], ["--version", "2"]])
    expect(repo.refusal(...NOTES, "--set", "lost", ...version).code).toBe("conflict");
  repo.ok([BINARY, ...NOTES, "--file", "-", "--version", "1"], { stdin: "two\nlines\n" });
  repo.turn("More", "true");
  expect(repo.run(...NOTES)).toMatchObject({ stdout: "two\nlines\n", stderr: expect.stringContaining("version 2") });
  expect(repo.json(...NOTES, "--set", "", "--version", "2")).toEqual({ session, text: "", version: 3 });
});

test("of writers that read the same version, exactly one succeeds", async () => {
  using repo = sandbox();
  repo.turn("Work", "true");
  const options = { cwd: repo.root, env: repo.env, stdout: "ignore", stderr: "ignore" } as const;
  const statuses = await Promise.all(
    [0, 1, 2, 3].map((writer) => Bun.spawn([BINARY, ...NOTES, "--set", `${writer}`], options).exited),
  );
  expect(statuses.toSorted()).toEqual([0, 1, 1, 1]);
  expect(repo.json(...NOTES)).toMatchObject({ text: `${statuses.indexOf(0)}`, version: 1 });
});

test("the limit is 16,000 characters, whatever their size", () => {
  using repo = sandbox({ fits: "😀".repeat(16_000), over: "x".repeat(16_001) });
  repo.turn("Work", "true");
  expect(repo.refusal(...NOTES, "--file", "over").code).toBe("too_large");
  expect(repo.json(...NOTES, "--file", "fits").text).toBe(repo.read("fits"));
});

test("the editor's text is saved, or given back if someone wrote meanwhile", () => {
  using repo = sandbox();
  repo.turn("Work", "true");
  const edit = (EDITOR: string) => repo.exec([BINARY, ...NOTES, "--edit"], { env: { EDITOR } });
  edit("echo one >>");
  expect(edit("true").stdout).toContain("still at version 1");
  const overtaken = edit(`${BINARY} session notes --set theirs --version 1; echo mine >>`);
  expect(overtaken).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("one\nmine\n") });
  expect(repo.json(...NOTES)).toMatchObject({ text: "theirs", version: 2 });
});

test("every version can be listed and read, also one that was written during a turn", () => {
  using repo = sandbox();
  const { session } = repo.turn("Work", "true");
  repo.json(...NOTES, "--set", "one");
  repo.turn("More", `${BINARY} session notes --set two --version 1; ${BINARY} session notes --set '' --version 2`);
  const listed = repo.json(...NOTES, "--history").versions;
  expect(listed.map(({ version, text }) => `${version} ${text}`)).toEqual(["3 ", "2 two", "1 one"]);
  expect(repo.json(...NOTES, "--version", "2")).toEqual({ session, text: "two", version: 2 });
  expect(repo.run(...NOTES, "--version", "1")).toMatchObject({
    stdout: "one\n",
    stderr: expect.stringContaining("1 of 3"),
  });
  expect(repo.refusal(...NOTES, "--version", "4").message).toContain("at version 3");
  repo.json("fork");
  expect(repo.json(...NOTES, "--history").versions).toEqual([]);
});
