import { afterAll, expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { BINARY, sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";
import { column, counting, outcome } from "../../support/scenarios/replay";
import { isRunning } from "../../support/system/processes";

const repo = sandbox({ "src/a.txt": "a\n", "src/deep/b.txt": "b\n", swap: "file\n", gone: "gone\n" });
afterAll(() => repo[Symbol.dispose]());
const temporary = `${repo.base}/tmp`;
mkdirSync(temporary);
repo.env.TMPDIR = temporary;
const LISTING =
  "find . -type f -exec cksum {} + | sort; find . -type l; find . -type f -perm -100; find . -type d | sort";
const listings = [
  "echo one > n; ln -s src link; mkdir empty",
  "rm swap gone; mkdir swap; echo in > swap/in; chmod +x n",
  "rm -r swap link empty; echo back > swap; echo c > src/deep/b.txt",
].map((script) => {
  repo.turn("Change", script);
  return repo.sh(`cp -pR . ../copy; cd ../copy; rm -rf .git; ${LISTING}; rm -rf ../copy`);
});
const { session } = repo.json("status");

test.each([
  ["does nothing", "true"],
  ["rewrites a file at the same size", "echo z > src/a.txt"],
  ["rewrites a file long after it was written", "sleep 0.1; test $MENDCODE_TURN = 1 || echo z > src/a.txt"],
  ["puts a folder in a file's place", "rm src/a.txt; mkdir -p src/a.txt/x; chmod 500 src/a.txt"],
  ["takes away permissions", "chmod 0 src/a.txt src/deep src ."],
  ["removes the whole checkout", 'rm -rf "$PWD"'],
])("each turn's files are exact after a command that %s", (_, mischief) => {
  expect(column(repo.json("replay", "--exec", `${LISTING}; ${mischief}`), "output")).toEqual(listings);
  expect(readdirSync(temporary)).toEqual([]);
});

test("nothing is written through a link that the command puts in a folder's place", () => {
  const mischief = `sleep 0.1; out=${repo.base}/out$MENDCODE_TURN; mv src $out; ln -s $out src`;
  expect(column(repo.json("replay", "--exec", `${LISTING}; ${mischief}`), "output")).toEqual(listings);
  expect(repo.read("../out2/deep/b.txt")).toBe("b\n");
});

test("git in the scratch checkout does not find a repository that the temporary folder lies in", () => {
  using own = counting(1);
  own.env.TMPDIR = own.root;
  expect(column(outcome(own, "replay", "--exec", "git rev-parse"), "exitCode")).toEqual([128]);
});

/** A command that starts a child in the background, and waits for it. */
function lingering(name: string, before = "") {
  const file = `${repo.base}/${name}.pid`;
  const pid = () => (repo.exists(file) ? Number(repo.read(file)) : 0);
  return { command: `${before}sleep 600 & echo $! > ${file}; wait`, pid };
}

test("a time-out kills the whole process group, even one that ignores the request to stop", async () => {
  const { command, pid } = lingering("timeout", "trap '' TERM; ");
  const report = outcome(repo, "replay", "--exec", command, "--timeout", "1", "--fail-fast");
  expect(report).toMatchObject({ status: 1, firstFailure: 1, turns: [{ exitCode: 124, timedOut: true }, {}, {}] });
  await until(() => pid() > 0 && !isRunning(pid()));
  expect(readdirSync(temporary)).toEqual([]);
});

test("a server that the set-up starts lives through every turn, and no longer", async () => {
  const setup = "sleep 600 >/dev/null 2>&1 & echo $! > pid";
  const pids = column(repo.json("replay", "--setup", setup, "--exec", "kill -0 $(cat pid) && cat pid"), "output");
  expect(Number(pids[2])).toBeGreaterThan(0);
  await until(() => !isRunning(Number(pids[2])));
});

test.each([
  ["replay", "SIGINT"],
  ["bisect", "SIGTERM"],
  ["compare", "SIGINT"],
] as const)("%s stops its command and removes its scratch checkout on %s", async (name, signal) => {
  const others = name === "compare" ? [repo.turn("Other", "true", "--new").session] : [];
  const { command, pid } = lingering(name);
  const child = Bun.spawn([BINARY, name, session, ...others, "--exec", command], {
    cwd: repo.root,
    env: repo.env,
    stderr: "ignore",
  });
  await until(() => pid() > 0);
  expect(readdirSync(temporary)).toHaveLength(1);
  child.kill(signal);
  await child.exited;
  expect([child.signalCode, isRunning(pid()), readdirSync(temporary)]).toEqual([signal, false, []]);
});
