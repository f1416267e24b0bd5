import { afterEach, expect, test } from "bun:test";
import { ancestors, mayBeAlive, ownerOf, processesWithVariable, signalProcess } from "../../../core/base/processes";
import { ProcessGroup, stopProcesses } from "../../../core/base/stop-processes";

/** Longer than a test may take, so a wait that does not end early fails the test. */
const ENDLESS_MS = 600_000;
const started = [];

afterEach(() => {
  for (const owner of started.splice(0)) if (mayBeAlive(owner)) signalProcess(owner.pid, "SIGKILL");
});

/** Runs a shell in a group of its own, with one child in the background. `setup` runs before the child starts. */
async function start({ setup = ":", child = "sleep 600", env = {} } = {}) {
  const script = `${setup}; ${child} & echo $!; wait`;
  const shell = Bun.spawn(["sh", "-c", script], { detached: true, env: { PATH: process.env.PATH, ...env } });
  const { value } = await shell.stdout.getReader().read();
  const members = [ownerOf(shell.pid), ownerOf(Number(Buffer.from(value).toString()))];
  started.push(...members);
  return { shell, members, group: new ProcessGroup(shell.pid) };
}

async function ended(members) {
  for (let attempt = 0; attempt < 500 && members.some(mayBeAlive); attempt++) await Bun.sleep(10);
  return !members.some(mayBeAlive);
}

test.each([
  ["obeys SIGTERM ends without waiting out its grace", ":", ENDLESS_MS, "SIGTERM"],
  ["ignores SIGTERM is killed after its grace", "trap '' TERM", 50, "SIGKILL"],
])("a group that %s", async (_, setup, graceMs, signal) => {
  const { shell, members, group } = await start({ setup });
  await group.stop(graceMs);
  await shell.exited;
  expect(shell.signalCode).toBe(signal);
  expect(await ended(members)).toBe(true);
});

test("a delayed signal reaches the whole group, unless it was cancelled", async () => {
  const { shell, members, group } = await start();
  group.signalAfter(1, "SIGKILL");
  group.cancelSignals();
  group.signalAfter(50, "SIGTERM");
  await shell.exited;
  expect(shell.signalCode).toBe("SIGTERM");
  expect(await ended(members)).toBe(true);
});

test("a group that has ended takes no signal", async () => {
  const child = Bun.spawn(["true"], { detached: true });
  await child.exited;
  const group = new ProcessGroup(child.pid);
  expect([group.hasMembers(), group.signal("SIGTERM")]).toEqual([false, false]);
});

test("processes are found by a variable, with children that cleared it, and only they are stopped", async () => {
  const mark = crypto.randomUUID();
  const marked = await start({ setup: "trap '' TERM", child: "env -i sleep 600", env: { MARK: mark } });
  const bystander = await start();
  const find = () => processesWithVariable(`MARK=${mark}`);
  expect(new Set(find())).toEqual(new Set(marked.members));
  await stopProcesses([], find, 50);
  expect(await ended(marked.members)).toBe(true);
  expect(bystander.members.map(mayBeAlive)).toEqual([true, true]);
});

test("a process is told from an earlier one with its id, and one in another container may be alive", () => {
  const self = ownerOf(process.pid);
  expect(mayBeAlive(self)).toBe(true);
  expect(mayBeAlive({ ...self, started: "earlier" })).toBe(false);
  expect(mayBeAlive({ ...self, started: "earlier", machine: "elsewhere" })).toBe(true);
  expect(ancestors()[0]).toEqual(ownerOf(process.ppid));
});
