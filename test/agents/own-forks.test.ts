/** A fork that each real agent makes by itself joins the family at the right turn, and can be undone and merged. */
import { expect, test } from "bun:test";
import type { Sandbox } from "../support/sandbox";
import { spoken, until } from "../support/scenarios/recording";
import * as claudeCode from "./claude";
import { openScreen, rewindLastPrompt } from "./claude-screen";
import * as codexCli from "./codex";
import * as codexScreen from "./codex-screen";
import * as opencodeCli from "./opencode";
import * as piCli from "./pi";
import { screenTest } from "./screen-test";

/** Each prompt has its agent write a file. */
const work = (crop: string) => [`Plant ${crop}`, `echo ${crop} > ${crop}.txt`];
const CROPS = ["apples", "beans", "corn"];
const cornIsRecorded = (repo: Sandbox) => until(() => repo.exists("corn.txt") && !repo.json("status").running);

/** Each rig has two turns, and gives the ways in which its agent forks them and has a third. */
async function claude() {
  const agent = new claudeCode.Claude();
  const { repo } = agent;
  const plant = (crop: string, [prompt, command] = work(crop)) => agent.ask(prompt, claudeCode.shell(command));
  await plant("apples");
  const endOfFirst = [...repo.read(agent.logs()[0]).matchAll(/"type":"assistant","uuid":"(.+?)"/g)].at(-1)[1];
  await plant("beans");
  const forkSession = (...flags: string[]) => {
    const id = crypto.randomUUID();
    agent.openWith(id, "--resume", source, "--fork-session", "--session-id", id, ...flags);
    return plant("corn");
  };
  let source = agent.nativeId;
  const branch = async (rewinds: boolean) => {
    using screen = await openScreen(agent, "allowing", true);
    await screen.shows("Plant beans");
    if (rewinds) await rewindLastPrompt(screen);
    await screen.type("/branch");
    await screen.shows(/Branched/);
    const [prompt, command] = work("corn");
    await screen.type(prompt, claudeCode.shell(command));
    await cornIsRecorded(repo);
  };
  const ways = {
    "--fork-session"(directory: string) {
      agent.startOver(directory);
      return forkSession();
    },
    "--resume-session-at": () => forkSession("--resume-session-at", endOfFirst),
    "--fork-session of a rebuilt conversation"() {
      repo.write({ [agent.logs()[0]]: null });
      source = repo.json("resume").nativeId;
      return forkSession();
    },
    "/branch": () => branch(false),
    "/branch after /rewind": () => branch(true),
  };
  const remembered = async (session: string) => {
    agent.resume(session);
    await agent.ask("Go on");
    return agent.sent();
  };
  return { agent, ways, remembered };
}

async function codex() {
  const agent = new codexCli.Codex();
  await agent.approveHooks();
  const plant = (crop: string, [prompt, command] = work(crop)) => agent.ask(prompt, codexCli.shell(command));
  await plant("apples");
  await plant("beans");
  const threadId = agent.thread;
  const ways = {
    async "exec fork"(directory: string) {
      agent.repo.sh(`mkdir -p ${directory}/.codex`);
      agent.flags = ["--cd", directory, "fork", threadId];
      agent.switchTo(undefined);
      await plant("corn");
      agent.flags = [];
    },
    async "/fork"() {
      await agent.startDaemon();
      using screen = codexScreen.openScreen(agent, ["resume", threadId]);
      await screen.shows("Plant beans");
      await screen.type("/fork");
      await screen.shows("Use current Git worktree");
      screen.press("Enter");
      await screen.shows(/forked from/i);
      const [prompt, command] = work("corn");
      await screen.type(prompt, codexCli.shell(command));
      await cornIsRecorded(agent.repo);
    },
    async "thread/fork"() {
      const lastTurnId = /"task_started".*?"turn_id":"(.+?)"/.exec(agent.repo.read(agent.logs()[0]))[1];
      agent.switchTo((await agent.request(["thread/fork", { threadId, lastTurnId }])).thread.id);
      await plant("corn");
    },
  };
  const remembered = async (session: string) => {
    agent.resume(session);
    await agent.ask("Go on");
    return agent.model.seen;
  };
  return { agent, ways, remembered };
}

async function pi() {
  const agent = new piCli.Pi();
  let running = agent.start();
  const plant = (crop: string, [prompt, command] = work(crop)) => running.ask(prompt, piCli.shell(command));
  await plant("apples");
  await plant("beans");
  const ways = {
    async "--fork"(directory: string) {
      running = agent.start(["--fork", await running.log()], directory);
      await plant("corn");
    },
    async "/fork"() {
      await running.send("fork", { entryId: (await running.send("get_fork_messages")).messages[1].entryId });
      await plant("corn");
    },
  };
  const remembered = (session: string) => {
    const { argv, directory } = agent.repo.json("resume", session);
    return agent.start(argv.slice(1), directory).ask("Go on");
  };
  return { agent, ways, remembered };
}

async function opencode() {
  const agent = new opencodeCli.Opencode();
  const request = await agent.serve();
  const plant = async (id: string, crop: string, [text, command] = work(crop)) => {
    agent.model.script(text, opencodeCli.shell(command));
    const { info } = await request(`/session/${id}/message`, { parts: [{ type: "text", text }] });
    await until(() => agent.repo.json("sessions").sessions.every(({ running }) => !running));
    return info.parentID;
  };
  const { id } = await request("/session");
  await plant(id, "apples");
  const messageID = await plant(id, "beans");
  const ways = {
    "run --fork"() {
      const [prompt, command] = work("corn");
      return agent.run({ argv: ["opencode", "--session", id, "--fork"] }, prompt, opencodeCli.shell(command));
    },
    "a fork at a message": async () => plant((await request(`/session/${id}/fork`, { messageID })).id, "corn"),
  };
  const remembered = async (session: string) => {
    await agent.run(agent.repo.json("resume", session), "Go on");
    return agent.seen();
  };
  return { agent, ways, remembered };
}

function linkedWorktree(repo: Sandbox, agent: string): string {
  repo.git("worktree", "add", "--quiet", "../linked");
  repo.json("-C", "../linked", "init", "--agent", agent);
  return `${repo.base}/linked`;
}

const RIGS = { claude, codex, pi, opencode };

async function checkFork(name: string, way: string, atTurn: number, place: string): Promise<void> {
  const rig = await RIGS[name]();
  await using agent = rig.agent;
  const { repo } = agent;
  const parent = repo.json("status").session;
  const directory = place === "in place" ? repo.root : linkedWorktree(repo, name);
  const there = (...args: string[]) => repo.json("-C", directory, ...args);
  const grown = (root = repo.root) => CROPS.filter((crop) => repo.exists(`${root}/${crop}.txt`));
  const inherited = CROPS.slice(0, atTurn);
  await rig.ways[way](directory);

  const { session, turns } = there("timeline");
  expect(turns.map(({ number, preview }) => `${number} ${preview}`).sort()).toEqual(
    [...inherited, "corn"].map((crop, at) => `${at + 1} Plant ${crop}`),
  );
  expect(repo.run("tree").stdout).toMatch(
    new RegExp(`${atTurn}  Plant ${inherited.at(-1)}.*\n.*${session}.*\\+1 unmerged`),
  );
  expect(spoken(repo, "--session", session)[0]).toBe("user_message: Plant corn");
  if (directory === repo.root) {
    repo.json("switch", parent);
    expect(grown()).toEqual(["apples", "beans"]);
    repo.json("switch", session);
    expect(grown()).toEqual(CROPS);
    expect(repo.run("blame", "apples.txt").stdout).toContain("Plant apples");
  }

  expect(repo.json("merge", session)).toMatchObject({ complete: true, files: { restored: ["corn.txt"], removed: [] } });
  expect(grown()).toEqual(CROPS);
  expect(repo.run("blame", "corn.txt").stdout).toContain("Plant corn");
  repo.json("undo");

  there("switch", session);
  expect(there("undo")).toMatchObject({ complete: true, files: { restored: [], removed: ["corn.txt"] } });
  expect((await rig.remembered(session)).match(/Plant \w+/g)).toEqual(inherited.map((crop) => `Plant ${crop}`));
  for (const id of [parent, session]) repo.json("replay", id, "--strict");
  expect(repo.json("doctor").problems).toEqual([]);
  expect(repo.json("status").faults).toEqual([]);
}

test.each([
  ["claude", "--fork-session", 2, "in another worktree"],
  ["claude", "--fork-session of a rebuilt conversation", 2, "in place"],
  ["claude", "--resume-session-at", 1, "in place"],
  ["codex", "exec fork", 2, "in another worktree"],
  ["codex", "thread/fork", 1, "in place"],
  ["pi", "--fork", 2, "in another worktree"],
  ["pi", "/fork", 1, "in place"],
  ["opencode", "a fork at a message", 1, "in place"],
  ["opencode", "run --fork", 2, "in place"],
])("%s: %s joins at turn %d, %s", checkFork);

screenTest("claude: /branch joins at turn 2", () => checkFork("claude", "/branch", 2, "in place"));
screenTest("claude: /branch after /rewind joins at turn 1", () =>
  checkFork("claude", "/branch after /rewind", 1, "in place"),
);
screenTest("codex: /fork joins at turn 2", () => checkFork("codex", "/fork", 2, "in place"));
