import { expect, test } from "bun:test";
import { acpSite } from "../support/agents/acp";
import { ChatServer } from "../support/agents/engine";
import { HookSession } from "../support/agents/hooks";
import { connect } from "../support/agents/mcp";
import { BINARY } from "../support/sandbox";
import { result } from "../support/scenarios/sending";
import { Fixture } from "./fixture";

const idsOf = ({ sessions }) => sessions.map(({ id }) => id).sort();

test("recover brings back the bytes and permissions that an undo overwrote", () => {
  using repo = new Fixture("local-state");
  const { copy, linkedCopy } = repo.ids;
  expect(repo.json("recover").copies.map(({ id }) => id)).toEqual(expect.arrayContaining([copy, linkedCopy]));
  repo.json("recover", copy);
  expect(repo.state()["greet.txt"]).toBe("file 640 mine \xff\0\n");
  repo.json("-C", "../linked", "recover", linkedCopy);
  expect(repo.read("../linked/german.txt")).toBe("hallo\n");
});

test("each worktree has its session, and the fork's can be redone, merged and removed", () => {
  using repo = new Fixture("local-state");
  const { main, fork } = repo.ids;
  expect(repo.json("-C", "../linked", "redo")).toMatchObject({ session: fork, files: { restored: ["german.txt"] } });
  expect(repo.json("status").session).toBe(main);
  expect(repo.json("resume", fork, "--agent", "claude").directory).toBe(`${repo.base}/linked`);
  expect(repo.json("merge", fork).files.restored).toEqual(["french.txt", "german.txt"]);
  repo.json("session", "remove-worktree", fork, "--ignored");
  expect(repo.exists("../linked")).toBe(false);
});

test("an agent's conversation goes on in its session, is told of the undo, and keeps its secrets' numbers", () => {
  using repo = new Fixture("local-state");
  const { main, conversation } = repo.ids;
  repo.json("session", "new");
  const agent = new HookSession(repo);
  const fields = { session_id: conversation, transcript_path: repo.logOf(conversation), prompt_id: "p3" };
  const prompt = "DB_PASSWORD=unknown-Fixture-9 DB_PASSWORD=second-Fixture-2";
  expect(agent.send("UserPromptSubmit", { ...fields, prompt }).stdout).toMatch(/Shout.*greet\.txt/);
  agent.send("Stop", { ...fields, last_assistant_message: "Done." });
  expect(repo.prompts(main).at(-1)).toBe("DB_PASSWORD=‹secret:3› DB_PASSWORD=‹secret:2›");
});

test("resume reopens the agent's own conversation once that holds exactly the live turns", () => {
  using repo = new Fixture("local-state");
  repo.json("redo");
  expect(repo.json("resume", "--print")).toMatchObject({ nativeId: repo.ids.conversation, rebuilt: false });
});

test("a handoff's draft is sent as it was typed, with its attachment and the digest", async () => {
  using repo = new Fixture("local-state");
  using model = new ChatServer();
  model.configure(repo);
  const sent = await result(repo, "send", "--draft", "--agent", "builtin", "-s", repo.ids.handoff);
  expect(sent).toMatchObject({ exitCode: 0, session: repo.ids.handoff });
  for (const text of ["Deploy with DB_PASSWORD=draft-Fixture-3", "The attached plan.", "Log in with"])
    expect(JSON.stringify(model.requests.at(-1).body)).toContain(text);
});

test("a session may still read the one that was mentioned in it", async () => {
  using repo = new Fixture("local-state");
  const { main, acp } = repo.ids;
  await using server = await connect(repo, [BINARY, "mcp", "--session", main]);
  expect(JSON.stringify(await server.call("read_session", { session: acp }))).toContain("Remember the heron");
  await using other = await connect(repo, [BINARY, "mcp", "--session", repo.ids.fork]);
  expect(await other.call("read_session", { session: acp })).toMatchObject({ error: { code: "not_found" } });
});

test("an ACP agent gets its own session back", async () => {
  const repo = new Fixture("local-state");
  using site = acpSite({ ant: [] }, repo);
  repo.json("switch", repo.ids.acp, "--keep-files");
  expect(await result(repo, "send", "say Again")).toMatchObject({ exitCode: 0, agent: "ant", turn: 2 });
  expect([site.opened(), site.told()]).toEqual(["session/load", ""]);
});

test("a deleted session's log is not imported again, and gc frees its objects", () => {
  using repo = new Fixture("local-state");
  const holdsIt = () => repo.git("cat-file", "--batch-all-objects", "--batch").includes("only the deleted session");
  expect(holdsIt()).toBe(true);
  repo.json("gc");
  expect(holdsIt()).toBe(false);
  expect(repo.json("import", "--all").sessions).toEqual([]);
  expect(repo.json("import", "--all", "--deleted").sessions).toMatchObject([{ title: "Throw this away" }]);
});

test("the stored caches give right answers, and keep up with new work", async () => {
  using repo = new Fixture("local-state");
  using model = new ChatServer();
  model.configure(repo);
  const { acp, main, fork, handoff } = repo.ids;
  expect(idsOf(repo.json("sessions", "--all-projects"))).toEqual([acp, main, fork, handoff].sort());
  expect(await result(repo, "recap")).toMatchObject({ text: "It greeted the world.", cached: true });
  // Of the same size as what the stat cache knows.
  repo.turn("Feed the heron", { "greet.txt": "hello, heron\n" });
  expect(new Set(repo.json("search", "heron").hits.map(({ session }) => session))).toEqual(new Set([acp, main]));
  expect(repo.json("undo").files.restored).toEqual(["greet.txt"]);
  expect(repo.read("greet.txt")).toBe("hello, world\n");
});

test("a plain folder keeps its history and safety copy, also on becoming a repository", () => {
  using folder = new Fixture("plain-folder");
  folder.json("recover", folder.ids.copy);
  expect(folder.state()).toEqual({ "notes.txt": "file 644 mine\n" });
  expect(folder.exists(".git")).toBe(false);
  using repo = new Fixture("plain-folder");
  repo.git("init", "--quiet");
  expect(repo.json("redo").session).toBe(repo.ids.session);
  expect(repo.read("notes.txt")).toBe("mine\n");
  repo.json("undo", "1", "--force");
  expect(repo.read("notes.txt")).toBe("zero\n");
});
