import { expect, test } from "bun:test";
import fc from "fast-check";
import { coldScan, scan, seeded, settle } from "../../support/samples/git-layer";
import { sandboxOnDisk } from "../../support/sandbox";
import { oddLetter } from "../../support/system/names";

const name = fc.constantFrom("a", "b", "a.log", "a-", "é 字", `$(printf 'x${oddLetter("ÿ")}')`);
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `"${names.join("/")}"`);
const folder = fc.constantFrom(".", "a", "b", "a/b");
const rules = fc
  .subarray(["*.log", "/a", "b/", "!a.log", "a/*", "!b", ".gitignore", "x*", "**/b/a"], { maxLength: 3 })
  .map((lines) => `printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")}`);
const rulesFile = fc.constantFrom(".git/info/exclude", "~/.config/git/ignore", "~/one", "~/two");

/** `clear` makes room for a new entry, replacing whatever is at the path or in the way of it. */
const PRELUDE = `clear() { p=$1; while p=$(dirname "$p"); [ "$p" != . ]; do [ -d "$p" -a ! -L "$p" ] || rm -f "$p"; done
  mkdir -p "$(dirname "$1")"; rm -rf "$1"; }`;

const edit = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(path, fc.nat(9)).map(([at, text]) => `clear ${at}; echo ${text} > ${at}`) },
  path.map((at) => `clear ${at}; mkdir ${at}`),
  path.map((at) => `clear ${at}; ln -s nowhere/x ${at}`),
  path.map((at) => `git ls-files --error-unmatch ${at} || { clear ${at}; mkfifo ${at}; }`),
  path.map((at) => `rm -rf ${at}`),
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ../moving && clear ${to} && mv ../moving ${to}`),
  fc.tuple(fc.constantFrom("u+x", "go-rx", "g+w", "go+r"), path).map(([mode, at]) => `chmod -R ${mode} ${at}`),
  fc
    .tuple(path, fc.nat(9))
    .map(([at, text]) => `[ -f ${at} ] && touch -r ${at} ../time && echo ${text} 1<> ${at} && touch -r ../time ${at}`),
  { weight: 2, arbitrary: fc.tuple(rules, folder).map(([print, at]) => `${print} > ${at}/.gitignore`) },
  folder.map((at) => `rm ${at}/.gitignore`),
  fc.tuple(rules, rulesFile).map(([print, file]) => `${print} > ${file}`),
  fc.constantFrom(
    "git config --global core.excludesFile '~/one'",
    "git config --file ~/included core.excludesFile '~/two'",
    "git config --global --unset core.excludesFile",
    "rm ~/included",
  ),
  path.map((at) => `git add -f ${at}`),
  path.map((at) => `git rm -rf --cached ${at}`),
  fc.constantFrom("git add -Af", "git gc --prune=now"),
);
const step = fc.record({ edits: fc.array(edit, { minLength: 1, maxLength: 4 }), settles: fc.nat(4).map(Boolean) });

test.each([
  ["native", "", 0],
  ["portable", "1", 1000],
])("after any edits, a warm scan with %s stat equals a cold one and git's own tree", (_, portable, offset) => {
  const { seed, numRuns } = seeded(3);
  fc.assert(
    fc.property(fc.noBias(fc.array(step, { minLength: 20, maxLength: 20 })), (steps) => {
      using repo = sandboxOnDisk({ "a/b/a": "1\n", "a/a.log": "2\n", "b/a": "3\n", "a.log": "4\n" });
      repo.env.MENDCODE_PORTABLE_STAT = portable;
      repo.sh("mkdir -p ~/.config/git; git config include.path '~/included'");
      const done: string[] = [];
      for (const { edits, settles } of steps) {
        done.push(...edits);
        // An edit that does not apply to the tree as it stands just fails. Git cannot add a tracked path's pipe.
        const untrackPipes = "find . -type p -exec git update-index --force-remove {} +";
        repo.exec(["sh", "-c", [PRELUDE, ...edits, untrackPipes].join("\n")]);
        if (settles) settle();
        const warm = scan(repo);
        const cold = coldScan(repo);
        const story = done.join("\n");
        expect(warm.uncaptured, story).toEqual(cold.uncaptured);
        expect(warm.snapshot, story).toEqual(cold.snapshot);
        const complete = repo.exec(["git", "rev-list", "--objects", "--quiet", warm.snapshot.files]);
        expect(complete.stderr, story).toBe("");
        expect(warm.snapshot.files, story).toBe(repo.gitTree());
      }
    }),
    { seed: seed + offset, numRuns, endOnFailure: true },
  );
});

test("scans survive files changing under them, and leave a cache that is exact once they stop", async () => {
  using repo = sandboxOnDisk({ a: "a\n" });
  const churn = `while [ ! -e ../stop ]; do for n in 1 2 3; do mkdir -p $n/x/y; echo $n > $n/x/y/z
    echo y > $n/.gitignore; rm -r $n; echo $n > $n; rm $n; ln -s a $n; rm $n; done; done
    mkdir 1; echo last > 1/x`;
  const writer = Bun.spawn(["sh", "-ec", churn], { cwd: repo.root });
  try {
    for (let round = 0; round < 200; round++) scan(repo);
  } finally {
    repo.write({ "../stop": "" });
    expect(await writer.exited).toBe(0);
  }
  const { snapshot } = scan(repo);
  expect(snapshot).toEqual(coldScan(repo).snapshot);
  expect(snapshot.files).toBe(repo.gitTree());
});
