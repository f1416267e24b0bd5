import { expect, test } from "bun:test";
import { RepositoryLock } from "../../../git/repository/lock";
import { CacheWriter, readCache } from "../../../git/snapshot/cache-file";
import { predatesLastScan } from "../../../git/snapshot/file-clock";
import { statCacheFile, takeSnapshot } from "../../../git/snapshot/scan";
import { OPEN_POLICY, open, settle } from "../../support/samples/git-layer";
import { type Sandbox, sandboxOnDisk } from "../../support/sandbox";

function movedIn(repo: Sandbox) {
  const repository = open(repo);
  using lock = new RepositoryLock(repository);
  const scanned = takeSnapshot(repository, lock, { ...OPEN_POLICY, credentials: [".env*"] });
  repository.objects.flush();
  for (const { path, id } of scanned.movedIn) expect(id).toBe(repo.git("hash-object", path));
  return scanned.movedIn.map(({ path }) => path).sort();
}

function scannedProject() {
  const repo = sandboxOnDisk({ ".gitignore": "dist/\n*.log\n*.db\n.env\n", "a.txt": "a\n", "src/b.txt": "b\n" });
  repo.write({
    ".env": "TOKEN=secret\n",
    "src/.env.local": "TOKEN=local secret\n",
    "debug.log": "a line of the log\n",
    "src/dev.db": "rows and rows of data\n",
    "dist/app.js": "app\n",
    "dist/empty": "",
    "dist/assets/deep/logo": "logo\n",
    "../outside": "outside\n",
  });
  settle();
  expect(movedIn(repo)).toEqual([]);
  return repo;
}

/** A scan follows each command, and the result is that of the last one. */
test.each<[string[], string[]]>([
  [["mv .env config.txt; echo new > new"], ["config.txt"]],
  [["mv dist/app.js app.js"], ["app.js"]],
  [["mv dist/assets assets"], ["assets/deep/logo"]],
  [["mkdir -p x/y; mv ../outside x/y/inside"], ["x/y/inside"]],
  [["mv dist/app.js src/b.txt"], ["src/b.txt"]],
  [["mv dist/app.js app.js; echo more >> app.js"], ["app.js"]],
  [["cp .env x; rm .env; echo new > new"], ["x"]],
  [["cp .env a.txt; rm .env"], ["a.txt"]],
  [["cp src/dev.db x; rm src/dev.db; echo new > new"], ["x"]],
  [["cp src/.env.local x; rm -r src; echo new > new"], ["x"]],
  [["cp src/dev.db x", "echo new > new", "rm src/dev.db"], ["x"]],
  [["echo MORE=1 >> .env", "cp .env x", "echo more >> x", "rm .env; echo new > new"], ["x"]],
  [["ln .env x", "rm .env"], ["x"]],
  [["mv .env x; sed -i.log s/secret/s/ x; rm x.log; echo edit >> a.txt"], ["x"]],
  [["echo mine > mine.db", "mv mine.db mine"], ["mine"]],
  [["mv dist/app.js src/app.js", "true", "echo new > src/new"], ["src/app.js"]],
  [["mv dist/app.js app.js", "echo more >> app.js"], []],
  [["mv dist/assets assets", "rm -r assets"], []],
  [["rm -rf dist; echo new > new"], []],
  [["rm debug.log; echo new > new"], []],
  [["tar cf ../dist.tar dist/assets; mkdir x; tar xf ../dist.tar -C x --strip-components 1"], []],
  [["cp -p dist/app.js app.js"], []],
  [["mv a.txt src/c.txt"], []],
  [["mv src/b.txt a.txt; echo more >> a.txt"], []],
  [["mv src lib; echo new > new"], []],
  [["mv .env .env.old; echo new > new"], []],
  [["echo more >> a.txt"], []],
  [["echo new > x.log; mv x.log a.txt"], []],
  [["ln dist/app.js app.js; cp .env x"], []],
  [[": > .gitignore"], []],
  [["git add -f .env dist/assets; echo new > new"], []],
  [["mv dist/empty empty"], []],
  [["rm a.txt debug.log dist/app.js; for n in 1 2 3 4; do echo $n > $n; done"], []],
  [["rm -r .git/mendcode/stat; mv .env x"], []],
])("after %j, the files moved in are %j", (commands, expected) => {
  using repo = scannedProject();
  const results = commands.map((command) => {
    repo.sh(command);
    settle();
    return movedIn(repo);
  });
  expect(results.at(-1)).toEqual(expected);
});

test("a new file is not taken for moved when the last scan lies in the clock's future", () => {
  using repo = scannedProject();
  const file = statCacheFile(open(repo));
  const cache = readCache(file);
  if (!cache?.summary.moves.scanBeganAt) throw new Error("the scan stored no time");
  cache.summary.moves.scanBeganAt += 3_600_000;
  new CacheWriter(cache).write(file, cache.summary);
  expect(readCache(file)?.summary).toEqual(cache.summary);
  repo.sh("echo new > new");
  expect(movedIn(repo)).toEqual([]);
});

test.each([
  ["was born before the last scan", {}, {}, true],
  ["was unpacked on APFS, which gave it an old birth time", { ino: 150 }, { lastInode: 100, thisInode: 200 }, false],
  ["was born before the last scan on APFS", { ino: 50 }, { lastInode: 100, thisInode: 200 }, true],
  ["has an inode that fits no moment between the scans", { ino: 250 }, { lastInode: 100, thisInode: 200 }, true],
  ["was born as the last scan began", { birthtimeMs: 50_500 }, {}, false],
  ["has a birth time rounded down to before the last scan", { birthtimeMs: 50_000 }, {}, false],
  ["has no birth time and old content", { birthtimeMs: 0 }, {}, true],
  ["has no birth time and new content", { birthtimeMs: 0, mtimeMs: 55_500 }, {}, false],
  ["is new, and the clock went back", { ctimeMs: 10_600 }, { thisScan: 11_500 }, false],
  ["is new, and the clock went back and caught up", { ctimeMs: 10_600 }, { folderChanged: 10_500 }, false],
  ["was renamed long after its birth, and the clock went back", { ctimeMs: 20_500 }, { thisScan: 21_500 }, true],
  ["was renamed long after its birth, and the clock is unknown", {}, { lastScan: undefined }, true],
])("the age of a file that %s", (_, file, times, expected) => {
  expect(
    predatesLastScan(
      { birthtimeMs: 10_500, mtimeMs: 10_500, ctimeMs: 55_500, ...file },
      { lastScan: 50_500, thisScan: 60_500, folderChanged: 55_500, ...times },
    ),
  ).toBe(expected);
});
