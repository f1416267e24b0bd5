import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { portabilityFaults } from "./portability";

const TESTS = resolve(import.meta.dir, "..");
const EXEMPT = [
  // The probes, and the helpers that they guard.
  "support/system/",
  // Its tables name the paths of other systems.
  "git/platform/",
  // These serve tests that need strace, and so Linux.
  "support/faults/",
  // These hold such text as samples, and never run it.
  "support/secrets/",
  "project/layers.test.ts",
  "project/portability.",
];

test("what `npm test` runs needs no GNU tool and no Linux, or is skipped without them", () => {
  const { scripts } = JSON.parse(readFileSync(`${TESTS}/../package.json`, "utf8"));
  const folders = Array.from(scripts.test.matchAll(/ test\/(\w+)\//g), ([, folder]) => folder);
  expect(folders).toContain("core");
  const files = [...new Bun.Glob(`{${folders},support}/**/*.ts`).scanSync(TESTS)];
  const checked = files.filter((file) => !EXEMPT.some((start) => file.startsWith(start)));
  expect(checked).toContain("support/sandbox.ts");
  expect(checked.flatMap((file) => portabilityFaults(file, readFileSync(`${TESTS}/${file}`, "utf8")))).toEqual([]);
});

const faultsOfScript = (script) => portabilityFaults("a.test.ts", `repo.sh(${JSON.stringify(script)});`);

test.each([
  ["cat /proc/1/stat", "processes.ts"],
  ["echo x > /dev/full", "mounts.ts"],
  ["/bin/true", "Bun.which"],
  ["setpriv --reuid=1 id", "users.ts"],
  ["unshare -m true", "users.ts"],
  ["mount -t tmpfs tmpfs .", "mounts.ts"],
  ["ps -o stat= -p 1", "processes.ts"],
  ["cd a && timeout 5 make", "inTime"],
  ["setsid sleep 1", "detached"],
  ["script -qc ls /dev/null", "terminal"],
  ["cat a | tac", "JavaScript"],
  ["sha256sum a", "JavaScript"],
  ["realpath a", "JavaScript"],
  ["truncate -s 1M a", "node:fs"],
  ["test $(stat -c %u a) = 0", "node:fs"],
  ["readlink -f a", "node:fs"],
  ["od -An -tx1 a", "node:fs"],
  ["sed -i s/a/b/ a", "shell.ts"],
  ["true\nsed -E -i s/a/b/ a", "shell.ts"],
  ["sed -n 1~2p a", "awk"],
  ["sed 's/a\\+/b/' a", "awk"],
  ["touch -d '2 days ago' a", "touch -t"],
  ["date -u -d yesterday", "touch -t"],
  ["mv -T a b", "POSIX flags"],
  ["cp -R --reflink=auto a b", "POSIX flags"],
  ["find . -type f -printf %p", "POSIX tests"],
  ["find . -perm /077", "POSIX tests"],
  ["find -name a", "with a folder"],
  ["head -c -1 a", "sed or node:fs"],
  ["grep -oP a b", "grep -E"],
  ["ls | xargs -d , rm", "xargs -0"],
  ["du -sb .", "du -k"],
  ["for n in 1 2; do echo -n $n; done", "printf"],
  ["echo -e a", "printf"],
  ["printf '\\xff'", "octal"],
  ["ls | wc -l", "pad"],
  ["seq 3000000", "1e+06"],
  ["sleep infinity", "a number"],
  ["flock 9", 'lacks("flock")'],
  ["touch $(printf 'caf\\351')", "lacksNonUtf8Names"],
])("the script %j is a fault", (script, advice) => {
  expect(faultsOfScript(script)).toEqual([expect.stringContaining(advice)]);
});

test.each([
  "sed -i.bak s/a/b/ a",
  "sed s/a/b/ a; grep -i b a",
  "touch -t 202001010000 a; ls -d a",
  "cp -a a b; ln -sfn a c; rm -- a",
  "find . ! -perm -070",
  "head -c 5 a",
  "git diff --stat -p; git grep --cached a; git rm --cached a",
  "mendcode wait --timeout 1",
  "printf 'caf\\351' > a",
  "/bin/sh ../bin/git ~/bin/git",
])("the script %j is portable", (script) => {
  expect(faultsOfScript(script)).toEqual([]);
});

test.each([
  ['test.skipIf(process.platform !== "linux")("a", run);', "a probe"],
  ['test.skipIf(!process.env.CI)("a", run);', "lacks()"],
  ["const isRoot = process.getuid?.() === 0;", "users.ts"],
  ['repo.ok(["stat", "-c", "%u", "a"]);', "node:fs"],
  ['repo.ok(["timeout", "5", "make"]);', "inTime"],
  ['test("a", () => {\n  startScreen(repo);\n});', "tmux"],
  ['test.skipIf(lacks("tmux"))("a", run);\ntest("b", () => startScreen(repo));', "tmux"],
  ['test.skipIf(lacksProc())("a", () => startScreen(repo));', "tmux"],
  ['function trace() {\n  repo.ok(["strace", BINARY]);\n}\ntest("a", trace);', "lacksStrace"],
  ['test("a", () => processesIn(repo));', "lacksProc"],
  ['test("a", () => repo.ok(["bash", "-ec", script]));', 'lacks("bash")'],
])("the code %j is a fault", (source, advice) => {
  expect(portabilityFaults("a.test.ts", source)).toEqual([expect.stringContaining(advice)]);
});

test.each([
  'describe.skipIf(lacks("tmux"))("a", () => {\n  test("b", () => startScreen(repo));\n});',
  'function trace() {\n  repo.ok(["strace", BINARY]);\n}\ntest.skipIf(lacksStrace)("a", trace);',
  'repo.git("rm", "--cached", "a");',
  "// As `sed -i x` does.",
])("the code %j is portable", (source) => {
  expect(portabilityFaults("a.test.ts", source)).toEqual([]);
});
