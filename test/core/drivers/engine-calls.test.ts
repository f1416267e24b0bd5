import { expect, test } from "bun:test";
import { mayBeAlive, ownerOf } from "../../../core/base/processes";
import { call, DUMMY_KEY, engineSite, runAsync } from "../../support/agents/engine";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";

const write = (path: string) => call("write", { path, content: "new" });
const shell = (command: string) => call("shell", { command });
const read = (path: string) => call("read", { path });
const statuses = (results: [string, string][]) => results.map(([status]) => status);

/** Its child ignores SIGTERM, and has none of the environment by which `send` finds strays. */
const STUBBORN = `env -i sh -c 'trap "" TERM; echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 60' & echo begun; wait`;

async function stubbornChild(repo: Sandbox): Promise<() => Promise<void>> {
  await until(() => repo.exists("pid"));
  const owner = ownerOf(Number(repo.read("pid")));
  return async () => {
    for (let tries = 0; tries < 1000 && owner && mayBeAlive(owner); tries++) await Bun.sleep(10);
    expect(owner && mayBeAlive(owner)).toBeFalsy();
  };
}

test.each([
  ["a failed read", read("missing"), "completed"],
  ["a failed command", shell("exit 3"), "completed"],
  ["a failed edit", call("edit", { path: "a.txt", old: "absent", new: "" }), "skipped"],
  ["a failed write", write("a.txt/below"), "skipped"],
  ["a malformed write", call("write", "{"), "skipped"],
])("only a failed write or edit stops the rest of a response: %s", async (_, failing, status) => {
  using site = engineSite();
  await site.send("Go", [...write("first"), ...failing, ...write("later"), ...read("first")], read("first"));
  expect(statuses(site.results())).toEqual(["completed", "failed", status, status, "completed"]);
  expect(site.repo.exists("later")).toBe(status === "completed");
});

test("off a terminal only what the flag allows runs, and a denial cancels the rest", async () => {
  using site = engineSite();
  site.model.script("Go", [...write("allowed"), ...shell("touch denied"), ...write("later")]);
  await runAsync(site.repo, "send", "Go", "--agent", "builtin", "--allow", "write");
  expect(statuses(site.results())).toEqual(["completed", "denied", "cancelled"]);
  expect(site.repo.git("status", "--short")).toBe("?? allowed");
});

test("a read-only fork has no tool that writes", async () => {
  using site = engineSite();
  await site.send("Begin");
  site.repo.json("fork", "--read-only");
  await site.send("Go", [...write("b"), ...shell("touch c")]);
  expect(site.model.requests.at(-1)?.tools).toContain("read");
  expect(statuses(site.results())).toEqual(["failed", "failed"]);
  expect(site.repo.git("status", "--short")).toBe("");
});

test("a command gets no provider's key, and its failure tells the status", async () => {
  using site = engineSite();
  Object.assign(site.repo.env, { ANTHROPIC_API_KEY: DUMMY_KEY, MINE: "kept" });
  await site.send("Go", shell('cat; echo "$TEST_MODEL_KEY$ANTHROPIC_API_KEY$MINE" >&2; exit 4'));
  expect(site.results()).toEqual([["failed", "kept\n[Exit status 4.]"]]);
});

test("a time-out ends the command's whole group, and the turn goes on", async () => {
  using site = engineSite("anthropic", undefined, { commandTimeout: 2 });
  const sending = site.send("Go", [...shell(STUBBORN), ...read("a.txt")]);
  const expectEnded = await stubbornChild(site.repo);
  expect((await sending).outcome).toBe("completed");
  expect(site.results()).toEqual([
    ["failed", "begun\n[Stopped after 2 s.]"],
    ["completed", "one"],
  ]);
  await expectEnded();
});

test.each([
  ["SIGINT", "cancelled"],
  ["SIGKILL", "interrupted"],
] as const)("%s ends the command's group and leaves each call with the result %s", async (signal, status) => {
  using site = engineSite();
  const { repo, model } = site;
  model.script("Go", [...read("a.txt"), ...shell(STUBBORN), ...write("later")]);
  const argv = [BINARY, "--json", "send", "Go", "--agent", "builtin", "--allow", "write,command"];
  const sender = Bun.spawn(argv, { cwd: repo.root, env: repo.env, stderr: "ignore" });
  const expectEnded = await stubbornChild(repo);
  sender.kill(signal);
  await sender.exited;
  await expectEnded();
  expect(statuses(site.results())).toEqual(["completed", status, status]);
  expect(repo.exists("later")).toBe(false);
  expect((await site.send("Next")).outcome).toBe("completed");
  expect(model.lastHistory).toContain("result: one");
});
