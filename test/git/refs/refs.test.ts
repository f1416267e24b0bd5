import { describe, expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { open } from "../../support/samples/git-layer";
import { Sandbox } from "../../support/sandbox";
import { lacksGit } from "../../support/system/git-version";
import { oddLetter } from "../../support/system/names";
import { PATH_WITH_TOOLS } from "../../support/system/tools";

const REF = "refs/mendcode/sessions/a";

function twoCommits(...flags: string[]) {
  const repo = new Sandbox();
  repo.env.PATH = PATH_WITH_TOOLS;
  repo.git("init", "--quiet", ...flags);
  repo.sh("git commit -qm 1 --allow-empty; git commit -qm 2 --allow-empty; git tag -am Tag v1");
  const [first, second] = [repo.git("rev-parse", "HEAD~"), repo.git("rev-parse", "HEAD")];
  return Object.assign(repo, { first, second, refs: open(repo).refs });
}

describe.each([
  ["files", []],
  ["reftable", ["--ref-format=reftable"]],
])("refs in %s", (format, flags) => {
  const check = test.skipIf(format === "reftable" && lacksGit("2.45"));

  check("are read, moved, listed and removed alike before and after git packs them", () => {
    using repo = twoCommits(...flags);
    const { refs, first, second } = repo;
    for (const name of [REF, `${REF}b`, "refs/mendcode/other/a"]) refs.update({ name, id: first, expected: undefined });
    repo.git("pack-refs", "--all");
    expect(refs.read(REF)).toBe(first);
    refs.update({ name: REF, id: second, expected: first });
    expect(repo.git("rev-parse", REF)).toBe(second);
    expect(Object.fromEntries(refs.list("refs/mendcode/sessions/"))).toEqual({ [REF]: second, [`${REF}b`]: first });
    refs.remove([REF, "refs/mendcode/other/a"]);
    expect(refs.read(REF)).toBeUndefined();
    expect(repo.git("for-each-ref", "--format=%(refname)")).toBe(`refs/heads/main\n${REF}b\nrefs/tags/v1`);
    expect(repo.fsck()).toBe("");
  });

  check("do not move once another program has moved them", () => {
    using repo = twoCommits(...flags);
    repo.git("update-ref", REF, repo.second);
    for (const expected of [undefined, repo.first]) {
      expect(() => repo.refs.update({ name: REF, id: repo.first, expected })).toThrow(`${REF} was moved`);
    }
    expect(repo.git("rev-parse", REF)).toBe(repo.second);
    expect(repo.exists(`.git/${REF}.lock`)).toBe(false);
  });

  check("in a batch are seen at once here, and by git only when all can move", () => {
    using repo = twoCommits(...flags);
    const { refs, first, second } = repo;
    const listed = () => repo.git("for-each-ref", "--format=%(objectname)", "refs/mendcode");
    const moveBoth = (id: string, expected?: string) =>
      refs.batch(() => {
        const before = listed();
        for (const name of [REF, `${REF}b`]) refs.update({ name, id, expected });
        expect([refs.read(REF), listed()]).toEqual([id, before]);
      });
    moveBoth(first);
    expect(listed()).toBe(`${first}\n${first}`);
    repo.git("update-ref", `${REF}b`, second);
    expect(() => moveBoth(second, first)).toThrow(`${REF}b was moved`);
    expect([refs.read(REF), repo.exists(`.git/${REF}.lock`)]).toEqual([first, false]);
  });

  check("tell where HEAD is: on a branch, detached or unborn", () => {
    using repo = twoCommits(...flags);
    expect(repo.refs.head()).toEqual({ commit: repo.second, branch: "main" });
    repo.git("checkout", "--quiet", repo.first);
    expect(repo.refs.head()).toEqual({ commit: repo.first });
    repo.git("checkout", "--quiet", "--orphan", "new/start");
    expect(repo.refs.head()).toEqual({ branch: "new/start" });
  });
});

test("a ref's lock that a crash left behind is cleared", () => {
  using repo = twoCommits();
  repo.write({ [`.git/${REF}.lock`]: "" });
  utimesSync(`${repo.root}/.git/${REF}.lock`, 1000, 1000);
  repo.refs.update({ name: REF, id: repo.first, expected: undefined });
  expect(repo.git("rev-parse", REF)).toBe(repo.first);
});

test("a ref's lock that another writer holds is waited for, and its write is not lost", async () => {
  using repo = twoCommits();
  repo.write({ [`.git/${REF}.lock`]: `${repo.second}\n` });
  const writer = Bun.spawn(["sh", "-c", `sleep 0.2; mv .git/${REF}.lock .git/${REF}`], { cwd: repo.root });
  expect(() => repo.refs.update({ name: REF, id: repo.first, expected: undefined })).toThrow("was moved");
  expect(await writer.exited).toBe(0);
  expect(repo.git("rev-parse", REF)).toBe(repo.second);
});

test("the lock on packed-refs is the user's, and is never broken", () => {
  using repo = twoCommits();
  repo.sh(`git update-ref ${REF} HEAD; git pack-refs --all; touch -t 202001010000 .git/packed-refs.lock`);
  expect(() => repo.refs.remove([REF])).toThrow("packed-refs.lock exists");
  expect(repo.exists(".git/packed-refs.lock")).toBe(true);
  expect(repo.refs.read(REF)).toBe(repo.second);
});

test("a ref emptied by a power cut is listed without an id, and can be set again", () => {
  using repo = twoCommits();
  repo.write({ [`.git/${REF}`]: "" });
  expect([...repo.refs.list("refs/mendcode/")]).toEqual([[REF, undefined]]);
  repo.refs.update({ name: REF, id: repo.first, expected: undefined });
  expect(repo.git("rev-parse", REF)).toBe(repo.first);
});

test.each(["true", "git pack-refs --all"])("packing our refs after `%s` leaves the user's as they are", (prepare) => {
  using repo = twoCommits();
  const { refs, first, second } = repo;
  repo.sh(
    `git branch "$(printf 'caf${oddLetter("é")}')"; git branch z; git update-ref refs/notes/x HEAD; ${prepare}; git branch loose`,
  );
  const names = Array.from({ length: 30 }, (_, at) => `${REF}${at}`);
  for (const name of names) refs.update({ name, id: first, expected: undefined });
  refs.update({ name: REF, id: second, expected: undefined });
  const shown = () => repo.sh("git show-ref --dereference | od -c");
  const before = shown();

  refs.pack("refs/mendcode/", (id) => id !== second);
  expect([refs.looseNames("refs/mendcode/"), repo.exists(".git/refs/heads/loose")]).toEqual([[REF], true]);
  expect([shown(), repo.fsck()]).toEqual([before, ""]);
  // Git finds a packed ref by bisection.
  for (const name of names) expect([refs.read(name), repo.git("rev-parse", name)]).toEqual([first, first]);
  refs.update({ name: `${REF}0`, id: second, expected: first });
  expect(refs.read(`${REF}0`)).toBe(second);
});
