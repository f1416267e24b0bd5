/** What every agent in the registry has to do, as far as that can be seen without running it. */
import { describe, expect, test } from "bun:test";
import { ADAPTERS, AGENTS } from "../../../core/agents/registry";
import { Source } from "../../../core/agents/shared/logs/source";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { editRows } from "../../../core/agents/shared/reader/editing";
import { rowsToResume } from "../../../core/agents/shared/reader/resuming";
import { FORMATS } from "../../support/agents/logs";
import { BINARY, sandbox } from "../../support/sandbox";
import { imported, prompts, saved } from "../../support/scenarios/importing";

describe.each(AGENTS.map(({ name }) => name))("%s", (name) => {
  const stateOf = (repo) => repo.json("status").agents.find(({ agent }) => agent === name);
  const filesIn = (repo, folder) => repo.sh(`cd ${folder}; find . -type f -not -path '*/.git/*' | sort`);

  test("is set up once and out of git's sight, and removed without a trace", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const before = filesIn(repo, repo.root);
    expect(repo.json("init", "--agent", name).agents).toMatchObject([{ agent: name, changed: true }]);
    expect(repo.json("init", "--agent", name).agents).toMatchObject([{ changed: false }]);
    expect(stateOf(repo)).toMatchObject({ state: expect.stringMatching(/recording|needs_approval/), level: "project" });
    expect(repo.git("status", "--porcelain")).toBe("");
    repo.json("init", "--agent", name, "--remove");
    expect([filesIn(repo, repo.root), stateOf(repo).state]).toEqual([before, "not_set_up"]);
  });

  test("is set up for the user with nothing in the worktree, and removed without a trace", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const before = [filesIn(repo, repo.root), filesIn(repo, repo.home)];
    repo.json("init", "--global", "--agent", name);
    expect([filesIn(repo, repo.root), stateOf(repo).level]).toEqual([before[0], "user"]);
    repo.json("init", "--global", "--agent", name, "--remove");
    expect([filesIn(repo, repo.root), filesIn(repo, repo.home)]).toEqual(before);
  });

  test("is never stopped by a payload that makes no sense", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const payloads = ["", "[]", "null", '{"event":1,"hook_event_name":1,"cwd":[],"session":{},"session_id":{}}'];
    const results = payloads.map((stdin) => repo.exec([BINARY, "hook", name], { stdin }));
    expect(results).toEqual(payloads.map(() => ({ exitCode: 0, stdout: "", stderr: "" })));
    expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
  });
});

describe.each(ADAPTERS.filter(({ reader }) => reader).map((adapter) => [adapter.name, adapter]))(
  "%s",
  (name, { importer, reader }) => {
    const logOf = FORMATS[name] ?? require(`../../support/agents/samples/${name}`).sampleLog;
    const said = (items) => items.map(({ kind, text }) => `${kind}: ${text}`);
    const SAID = ["user_message: One", "tool: a.txt", "agent_message: Re: One"];

    /** The first turn of a sample log, as history keeps it. */
    async function storedTurn() {
      using repo = sandbox({});
      using source = Source.open(saved(repo, logOf(["One", "Two"])), Infinity);
      const [{ conversation }] = (await importer()).read(source, { root: repo.root, env: repo.env }).turns[0].read();
      return { items: conversation.items, rows: JSON.parse(JSON.stringify(conversation.native)) };
    }

    function resumed(rows): string[] {
      const turn = { rows, keepsCompaction: true, keepsReasoning: true };
      return said(readRows(reader, rowsToResume(reader, [turn])).items);
    }

    test("its log is known as its own, and a second import adds only what is new", () => {
      using repo = sandbox({});
      expect(imported(repo, logOf(["One"]))).toMatchObject({ turns: 1, origin: { format: name } });
      imported(repo, logOf(["One", "Two"]));
      expect([prompts(repo), said(repo.json("show", "1").items)]).toEqual([["One", "Two"], SAID]);
    });

    test("the rows to resume say what the log did", async () => {
      const { items, rows } = await storedTurn();
      expect([said(items), resumed(rows)]).toEqual([SAID, SAID]);
    });

    test.each([
      [0, "New", ["user_message: New", SAID[1], SAID[2]]],
      [1, "New", [SAID[0], "tool: New", SAID[2]]],
      [2, "New", [SAID[0], SAID[1], "agent_message: New"]],
      [1, undefined, [SAID[0], SAID[2]]],
      [2, undefined, [SAID[0], SAID[1]]],
    ])("item %d, edited to %p, changes the rows alike", async (position, text, expected) => {
      const { items, rows } = await storedTurn();
      const edited = editRows(reader, rows, items, [items[position]], text);
      expect(resumed(JSON.parse(JSON.stringify(edited.rows)))).toEqual(expected);
    });
  },
);
