import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import type { ChangeJson } from "../../../core/changes/json";
import { type Sandbox, sandbox } from "../../support/sandbox";

const lines = (name: string, count: number) => Array.from({ length: count }, (_, at) => `${name} ${at}\n`).join("");

const FILES = {
  large: lines("line", 11_000),
  crlf: "a\r\nb\r\n",
  unended: "a\nb",
  repeated: "x\n".repeat(3000),
  binary: "a\0b",
  moved: lines("moved", 50),
  "moved-and-edited": lines("edited", 50),
  rewritten: lines("rewritten", 50),
  "old/namesake": lines("namesake", 50),
  empty: "",
};

const WORK = `
  awk 'NR % 10 == 0 { $0 = $0 "x" } 1' large >t; mv t large
  printf 'a\\nb\\r\\n' >crlf; echo >>unended; echo x >>repeated; printf 'a\\0c' >binary
  mv moved there; mv empty still-empty; mv link other-link; mv old new; echo more >>new/namesake
  (head -n 40 moved-and-edited; echo end) >edited; rm moved-and-edited
  (head -n 10 rewritten; seq 100) >unlike; rm rewritten`;

function edited(): { repo: Sandbox; session: string } {
  const repo = sandbox(FILES);
  repo.sh("ln -s large link; git add link; git commit -qm Link");
  const { session } = repo.turn("Edit", WORK);
  repo.git("add", "-A");
  return { repo, session };
}

function numstat(repo: Sandbox, ...flags: string[]): string[] {
  const rows = repo
    .git("diff", "--cached", "--numstat", "-z", ...flags)
    .matchAll(/([^\0]*\t)(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return Array.from(rows, ([, counts, from, path]) => `${counts}${from ? `${from} => ` : ""}${path}`).sort();
}

function asNumstat(changes: ChangeJson[]): string[] {
  return changes
    .filter(({ renamedTo }) => !renamedTo)
    .map(({ additions, deletions, binary, renamedFrom, path }) => {
      const counts = binary ? "-\t-" : `${additions}\t${deletions}`;
      return `${counts}\t${renamedFrom ? `${renamedFrom} => ` : ""}${path}`;
    })
    .sort();
}

test("every command counts as git does, renames included", () => {
  const { repo, session } = edited();
  using _ = repo;
  const expected = numstat(repo);
  expect(expected).toContain("1100\t1100\tlarge");
  expect(expected).toContain("1\t10\tmoved-and-edited => edited");
  for (const command of [["show"], ["diff"], ["session", "stats"]])
    expect(asNumstat(repo.json(...command).changes)).toEqual(expected);
  expect(asNumstat(repo.json("export").turns[0].changes)).toEqual(expected);

  const [files, additions, deletions] = repo.git("diff", "--cached", "--shortstat").match(/\d+/g)?.map(Number) ?? [];
  expect(repo.json("timeline").turns).toMatchObject([{ files, additions, deletions }]);
  expect(repo.json("session", "stats").diff).toEqual({ files, additions, deletions });
  expect(repo.run("show").stdout).toMatch(/edited +\+1 -10 from moved-and-edited\n/);

  const reversed = numstat(repo, "-R");
  repo.git("reset", "--quiet");
  expect(asNumstat(repo.json("undo").changes)).toEqual(reversed);
  const other = repo.turn("Nothing", "true", "--new").session;
  repo.json("redo", "-s", session);
  const compared = repo.json("compare", other, session, "--diff");
  expect(asNumstat(compared.changes)).toEqual(expected);
  expect(compared.sessions[1]).toMatchObject({ files, additions, deletions });
});

test("git applies a diff with renames, and both paths of each stay listed", () => {
  using repo = edited().repo;
  const { patch, changes } = repo.json("diff");
  expect(changes).toContainEqual(expect.objectContaining({ path: "moved", status: "deleted", renamedTo: "there" }));
  expect(changes).toContainEqual(expect.objectContaining({ path: "there", status: "added", renamedFrom: "moved" }));
  const after = repo.state();
  repo.git("reset", "--quiet", "--hard");
  repo.ok(["git", "apply", "--whitespace=nowarn"], { stdin: patch.replace(/^.*\nBinary files .*\n/m, "") });
  repo.write({ binary: "a\0c" });
  expect(repo.state()).toEqual(after);
});

test("blame and undo --merge take a large edit line by line", () => {
  using repo = sandbox({ large: lines("line", 11_000) + "}\n".repeat(11_000) });
  repo.turn("Edit", `awk 'NR % 10 == 0 && NR <= 11000 { $0 = "}" } 1' large >t; mv t large`);
  expect(repo.run("blame", "large").stdout.match(/turn 1/g)).toHaveLength(1100);
  repo.write({ large: repo.read("large").replace("line 5004\n", "mine\n") });
  repo.json("undo", "--merge");
  expect(repo.git("diff", "--numstat")).toBe("1\t1\tlarge");
});

test("counts that an earlier version cached are counted again", () => {
  using repo = sandbox();
  for (let turn = 1; turn <= 11; turn++) repo.turn("Add", `echo ${turn} >>list`);
  repo.json("timeline");
  using cache = new Database(`${repo.root}/.git/mendcode/index/timelines.sqlite`);
  cache.run(`UPDATE pages SET entries = replace(entries, '"additions":1,', '"additions":9,')`);
  expect(repo.json("timeline").turns[0].additions).toBe(9);
  cache.run("PRAGMA user_version = 1");
  expect(repo.json("timeline").turns[0].additions).toBe(1);
});
