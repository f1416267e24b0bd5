import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { ClaudeLog, FORMATS, fileOf, jsonLines, LINE_FORMATS, START } from "../../../support/agents/logs";
import { BINARY, Sandbox, sandbox } from "../../../support/sandbox";
import { imported, prompts, saved, stored } from "../../../support/scenarios/importing";

const CLEAN = jsonLines(FORMATS.claude(["One", "Two"]));
const withLine = (number: number, line: string) =>
  CLEAN.split("\n")
    .toSpliced(number - 1, 0, line)
    .join("\n");

test.each(Object.entries(LINE_FORMATS))("an untidy %s log gives the clean result, and counts", (_, write) => {
  using repo = sandbox();
  using clean = sandbox();
  const rows = write(["One", "Twö"]);
  const lines = [{ type: "from-the-future" }, ...rows.map((row) => ({ ...row, unknown: [1] }))];
  const text = `\ufeff${lines.map((row) => JSON.stringify(row)).join("\r\n \r\n")}\r\n{"type":"us`;
  const { rows: usual } = imported(clean, rows).skipped;
  expect(imported(repo, text).skipped).toMatchObject({ rows: usual + 1, cutLines: 1 });
  expect(repo.json("show").items).toEqual(clean.json("show").items);
  expect(prompts(repo)).toEqual(["One", "Twö"]);
});

const document = fileOf(FORMATS.mendcode(["One"]));

test.each([
  ["no row in its first two lines", `{"type":\noops\n${CLEAN}`, "line 2: this is not valid JSON"],
  ["only zeros", "\0".repeat(300), "line 1: this is not valid JSON"],
  ["a list in place of an object", "[7]\n", "line 1: this is not a JSON object"],
  ["another encoding", Buffer.from(withLine(4, '{"a":"é"}'), "latin1"), "line 4: this is not UTF-8"],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), "line 1: this is not UTF-8"],
  ["a malformed message", new ClaudeLog().turn("One").user(7).text, 'line 5: the field "message.content"'],
  ["a broken document", document.replace('"t0",', '"t0"'), /line 10: this is not valid JSON/],
  ["a cut document", document.slice(0, -40), /line \d\d: this is not valid JSON/],
  ["a malformed document", document.replace('"t0"', "0"), 'line 9: the field "turns.0.turnId"'],
  ["a later format", document.replace("@1", "@2"), 'line 2: the field "format"'],
  ["an unknown format", '{"a":1}\n', "line 1: this is not in a format"],
  ["no messages", '{"type":"summary","leafUuid":"a"}\n', "holds no conversation"],
  ["nothing", "\n", "is empty"],
])("a file with %s is refused by line and cause, and leaves nothing", (_, content, message) => {
  using repo = sandbox();
  const before = stored(repo);
  const error = repo.refusal("import", saved(repo, content));
  expect(error.code).toBe("invalid_input");
  expect(error.message).toMatch(message);
  expect(stored(repo)).toBe(before);
});

const droid = (role: string, block: object) => ({ type: "message", id: role, message: { role, content: [block] } });
const DROID = [droid("user", { type: "text", text: "List" }), droid("assistant", { type: "tool_use", id: "c" })];
const CLAUDES_CHILD = FORMATS.claude(["Survey"], "/elsewhere", "parent-1").map((row) => ({
  ...row,
  isSidechain: true,
}));
const CODEXS_CHILD = [
  { type: "session_meta", payload: { id: "child", parent_thread_id: "parent-1", source: { subagent: {} } } },
  { type: "response_item", payload: { type: "agent_message", content: [{ type: "encrypted_content" }] } },
];

test.each([
  ["Droid's log", [{ type: "session_start", id: "d", cwd: "/srv" }, ...DROID], /Factory Droid.*mendcode-session@1/],
  ["Droid's log without its header", DROID, /line 2: .*another agent's/],
  ["the log of Claude Code's sub-agent", CLAUDES_CHILD, /sub-agent's log.*started it, parent-1/],
  ["the log of Codex's sub-agent", CODEXS_CHILD, /sub-agent's log.*started it, parent-1/],
])("%s is refused for what it is", (_, rows, reason) => {
  using repo = sandbox();
  const before = stored(repo);
  const { message, hint } = repo.refusal("import", saved(repo, rows));
  expect(`${message} ${hint}`).toMatch(reason);
  expect(repo.refusal("import", saved(repo, rows), "--from", "pi").code).toBe("invalid_input");
  expect(stored(repo)).toBe(before);
});

test("a sub-agent's rows inside a conversation's own log do not make it a sub-agent's", () => {
  using repo = sandbox();
  const warmUp = CLAUDES_CHILD.map((row, at) => ({ ...row, uuid: `side-${at}` }));
  expect(imported(repo, jsonLines(warmUp) + CLEAN).turns).toBe(2);
});

test("a database is refused as one, however large, with the command that reads opencode's", () => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  importSize: 4096\n" });
  using database = new Database(`${repo.base}/opencode.db`);
  database.run("CREATE TABLE session (id); CREATE TABLE message (id)");
  const { message, hint } = repo.refusal("import", "../opencode.db");
  expect(message).toContain("SQLite database");
  expect(hint).toContain("mendcode import --all --from opencode");
});

test("only a regular file within the limit is read, in the format that --from names", () => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  importSize: 4096\n" });
  repo.sh("mkfifo ../pipe");
  for (const path of ["../pipe", "..", "/dev/zero"]) expect(repo.refusal("import", path).message).toContain("regular");
  expect(repo.refusal("import", "missing").code).toBe("not_found");
  expect(repo.refusal("import", saved(repo, CLEAN.padEnd(4097))).code).toBe("too_large");
  expect(repo.refusal("import", saved(repo, CLEAN), "--from", "pi").hint).toContain("looks like claude");
  expect(imported(repo, CLEAN, "--from", "claude").turns).toBe(2);
  for (const args of [[], ["a", "--all"], ["--all", "--latest"], ["a", "--from", "x"]])
    expect(repo.run("import", ...args).exitCode).toBe(2);
});

test("a folder that is no repository gets a private one only if something is imported", () => {
  using folder = new Sandbox();
  folder.refusal("import", saved(folder, "oops"));
  folder.json("import", "--list");
  expect(folder.sh("find ../home -name HEAD")).toBe("");
  imported(folder, CLEAN);
  expect(prompts(folder)).toEqual(["One", "Two"]);
});

test("a URL is read anonymously, with no redirects, and never past the limit", async () => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  importSize: 65536\n" });
  const requests: Request[] = [];
  const endless = () => new ReadableStream({ pull: (stream) => Bun.sleep(1).then(() => stream.enqueue(CLEAN)) });
  const answers: Record<string, () => Response> = {
    "/log": () => new Response(CLEAN),
    "/moved": () => Response.redirect("/log"),
    "/endless": () => new Response(endless()),
  };
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      requests.push(new Request(request.url, { headers: request.headers }));
      return answers[new URL(request.url).pathname]?.() ?? new Response("", { status: 404 });
    },
  });
  const run = (url: string) =>
    Bun.spawn([BINARY, "import", "--json", url], { cwd: repo.root, env: repo.env }).stdout.json();

  expect((await run(`http://me:hunter2@${server.url.host}/log`)).error.message).toMatch(/anonymously(?!.*hunter2)/);
  expect((await run("file:///log")).error.code).toBe("invalid_input");
  expect((await run(`${server.url}moved`)).error.message).toContain("redirects");
  expect((await run(`${server.url}endless`)).error.code).toBe("too_large");
  expect((await run(`${server.url}gone`)).error.code).toBe("not_found");
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
  expect((await run(`${server.url}log?grant=1`)).sessions).toMatchObject([{ turns: 2, source: `${server.url}log` }]);
  expect(requests.map(({ url }) => new URL(url).pathname)).toEqual(["/moved", "/endless", "/gone", "/log"]);
  expect(requests.some(({ headers }) => headers.has("authorization") || headers.has("cookie"))).toBe(false);
});

test("times in seconds are understood, and unreadable ones are pointed out", () => {
  using repo = sandbox();
  imported(repo, document.replace(String(START), String(START / 1000)));
  expect(repo.json("show").at).toBe(START);
  expect(imported(repo, CLEAN.replaceAll("2026-01-02", "01/02/2026")).notes.join()).toContain("2 of its turns");
});
