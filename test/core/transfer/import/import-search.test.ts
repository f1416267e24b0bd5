import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { HookSession } from "../../../support/agents/hooks";
import { ClaudeLog, FORMATS, fileOf, type Row } from "../../../support/agents/logs";
import { type Sandbox, sandbox } from "../../../support/sandbox";
import { prompts } from "../../../support/scenarios/importing";
import { allObjects } from "../../../support/scenarios/recording";

/** Each log is newer than the one put before it. */
function agentFolders(repo: Sandbox) {
  Object.assign(repo.env, { CLAUDE_CONFIG_DIR: `${repo.base}/claude`, CODEX_HOME: `${repo.base}/codex` });
  let age = 1_700_000_000;
  const put = (path: string, rows: Row[] | string) => {
    repo.write({ [path]: typeof rows === "string" ? rows : fileOf(rows) });
    utimesSync(path, ++age, age);
  };
  const claude = (cwd: string, name: string) => `${repo.base}/claude/projects/${cwd.replace(/\W/g, "-")}/${name}.jsonl`;
  const codex = (name: string) => `${repo.base}/codex/sessions/2026/01/02/rollout-${name}.jsonl`;
  return { put, claude, codex };
}

const titles = (found: { title: string }[]) => found.map(({ title }) => title);

test("--list, --latest and --all find this project's conversations in every agent's folder, and no other's", () => {
  using repo = sandbox();
  const { root, home } = repo;
  const { put, claude, codex } = agentFolders(repo);
  expect(repo.refusal("import", "--all").code).toBe("not_found");
  const hash = Bun.CryptoHasher.hash("sha256", root, "hex");
  put(`${home}/.gemini/tmp/${hash}/chats/session-1.json`, FORMATS.geminiDocument(["Gemini"]));
  put(`${home}/.pi/agent/sessions/-${root.replaceAll("/", "-")}--/1.jsonl`, FORMATS.pi(["Pi"], root));
  put(codex("a"), FORMATS.flatCodex(["Old Codex"], root, "a"));
  put(codex("b"), FORMATS.codex(["Codex"], `${root}/src`, "b"));
  put(claude(`${root}/src`, "c"), FORMATS.claude(["In a subfolder"], `${root}/src`, "c"));
  put(claude(root, "d"), FORMATS.claude(["Claude"], root, "d"));
  put(claude(root, "empty"), '{"type":"summary","leafUuid":"a"}\n');
  put(claude(`${root}-src`, "e"), FORMATS.claude(["Next door"], `${root}-src`, "e"));
  put(codex("f"), FORMATS.codex(["Next door"], `${root}2`, "f"));
  put(codex("g"), fileOf(FORMATS.codex(["Sub-agent"], root, "g")).replace('"cwd"', '"source":{"subagent":{}},"cwd"'));
  const all = ["Claude", "In a subfolder", "Codex", "Old Codex", "Pi", "Gemini"];

  expect(titles(repo.json("import", "--list").logs)).toEqual(all);
  expect(repo.git("for-each-ref")).toBe("");
  expect(titles(repo.json("import", "--latest").sessions)).toEqual(["Claude"]);
  expect(titles(repo.json("import", "--latest", "--from", "codex").sessions)).toEqual(["Codex"]);
  expect(repo.json("import", "--list").logs.slice(0, 2)).toMatchObject([
    { agent: "claude", state: "imported", turns: 1, newTurns: 0 },
    { state: "new", newTurns: 1, session: null },
  ]);
  expect(repo.run("import", "--all").stdout).toEndWith(
    "Imported 4 turns in 4 sessions. 2 conversations were here already.\n",
  );
  expect(titles(repo.json("sessions").sessions).sort()).toEqual(all.toSorted());
  expect(repo.json("search", "subfolder").hits).not.toBeEmpty();
  expect(repo.run("import", "--all").stdout).toStartWith("Nothing new.");
});

test("--all passes over what hooks have recorded, and what resume has written", () => {
  using repo = sandbox();
  const { put, claude } = agentFolders(repo);
  const agent = new HookSession(repo);
  const session = agent.prompt("Recorded");
  agent.stop();
  put(claude(repo.root, agent.nativeId), repo.read(agent.log));
  put(claude(repo.root, "old"), FORMATS.claude(["Before"], repo.root));
  const { sessions, recorded } = repo.json("import", "--all");
  expect(titles(sessions)).toEqual(["Before"]);
  expect(recorded).toMatchObject([{ session }]);

  expect(repo.json("resume", sessions[0].id).rebuilt).toBe(true);
  expect(repo.json("import", "--all").recorded).toHaveLength(2);
  expect(repo.json("sessions").sessions).toHaveLength(2);
});

test("a log that fails halfway leaves nothing of itself, and does not keep the others out", () => {
  using repo = sandbox();
  const { put, claude } = agentFolders(repo);
  const growing = new ClaudeLog().user("Begun");
  put(claude(repo.root, "b"), growing.rows);
  repo.json("import", "--all");
  repo.json("turn", "begin", "-m", "In the way");
  put(claude(repo.root, "a"), FORMATS.claude(["Older"]));
  put(claude(repo.root, "b"), growing.reply("Halfway").rows);
  put(claude(repo.root, "c"), new ClaudeLog().turn("Newer").rows);
  const { exitCode, stdout } = repo.run("import", "--all", "--json");
  const { sessions, failures } = JSON.parse(stdout);
  expect([exitCode, titles(sessions)]).toEqual([1, ["Newer", "Older"]]);
  expect(failures).toMatchObject([{ source: claude(repo.root, "b"), code: "busy" }]);
  expect(allObjects(repo)).not.toContain("Halfway");
  expect(repo.fsck()).toBe("");
});

test("a Codex thread that goes on in a new file is one session, without the reverted turn", () => {
  using repo = sandbox();
  const { put, codex } = agentFolders(repo);
  const [header = {}, ...turn] = FORMATS.codex(["Two"], repo.root, "thread");
  put(codex("thread"), FORMATS.codex(["One", "Gone"], repo.root, "thread"));
  Object.assign(header.payload ?? {}, { history_base: { thread_id: "thread", end_ordinal_exclusive: 10 } });
  put(codex("thread_revert"), [header, ...turn]);
  expect(repo.json("import", "--all").sessions).toMatchObject([{ turns: 2, skipped: { abandonedTurns: 1 } }]);
  expect(prompts(repo)).toEqual(["One", "Two"]);
  expect(repo.json("show", "1").items).toHaveLength(3);
});

test("a deleted session stays away, imported or recorded, until --deleted asks for it", () => {
  using repo = sandbox();
  const { put, claude } = agentFolders(repo);
  const agent = new HookSession(repo);
  agent.prompt("Recorded");
  agent.stop();
  put(claude(repo.root, agent.nativeId), repo.read(agent.log));
  put(claude(repo.root, "old"), FORMATS.claude(["Before"], repo.root));
  repo.json("import", "--all");
  for (const { id } of repo.json("sessions").sessions) repo.json("session", "delete", "-s", id, "--yes");
  repo.json("gc");

  expect(repo.json("import", "--list").logs).toMatchObject(Array(2).fill({ state: "deleted", newTurns: 0 }));
  expect(repo.run("import", "--all").stdout).toContain("Left out 2 conversations that you have deleted.");
  expect(repo.json("sessions").sessions).toEqual([]);
  expect(titles(repo.json("import", "--all", "--deleted").sessions)).toEqual(["Before", "Recorded"]);
  expect(repo.json("import", "--all")).toMatchObject({ sessions: [{}, {}], deleted: [] });
});

test("opencode's conversations are read from its database", () => {
  using repo = sandbox();
  const file = `${repo.home}/.local/share/opencode/opencode.db`;
  repo.write({ [file]: "" });
  Object.assign(repo.env, { XDG_DATA_HOME: `${repo.home}/.local/share` });
  using database = new Database(file);
  database.run(`
    create table session (id, parent_id, title, directory, revert, time_created, time_updated);
    create table message (id, session_id, data);
    create table part (id, message_id, data);
    insert into session values ('s', null, 'Stored', '${repo.root}', null, 1, 2);
    insert into message values ('m1', 's', '{"role":"user"}'), ('m2', 's', '{"role":"assistant"}');
    insert into part values ('p1', 'm1', '{"type":"text","text":"Twö"}'), ('p2', 'm2', '{"type":"text","text":"Re"}')`);
  expect(titles(repo.json("import", "--all").sessions)).toEqual(["Stored"]);
  expect(repo.json("show").items).toMatchObject([{ text: "Twö" }, { text: "Re" }]);
});
