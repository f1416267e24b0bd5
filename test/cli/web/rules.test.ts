import { expect, test } from "bun:test";
import { highlighted, rowsOf } from "../../../cli/web/diff-rows";
import { whyRefused } from "../../../cli/web/guard";
import { layOut } from "../../../page/base/graph-layout";

const HERE = "127.0.0.1:4100";

test.each([
  ["the page's own query", "GET", "/s3cret/api/sessions", { host: HERE }, true],
  ["the same as localhost", "GET", "/s3cret/", { host: "localhost:4100" }, true],
  ["the page's own action", "POST", "/s3cret/act", { host: HERE, origin: `http://${HERE}` }, true],
  ["no secret", "GET", "/", { host: HERE }, false],
  ["part of the secret", "GET", "/s3c/", { host: HERE }, false],
  ["the secret in another place", "GET", "/api/s3cret/?s3cret", { host: HERE }, false],
  ["another name for this machine", "GET", "/s3cret/", { host: "rebound.example:4100" }, false],
  ["a name that only begins like ours", "GET", "/s3cret/", { host: "localhost.example:4100" }, false],
  ["another port's name", "GET", "/s3cret/", { host: "127.0.0.1:4101" }, false],
  ["a query from another page", "GET", "/s3cret/", { host: HERE, origin: "http://127.0.0.1:3000" }, false],
  ["an action from a sandboxed frame", "POST", "/s3cret/act", { host: HERE, origin: "null" }, false],
  ["an action with no origin", "POST", "/s3cret/act", { host: HERE }, false],
])("%s", (_, method, path, headers, isLetIn) => {
  const request = { method, url: `http://${HERE}${path}`, headers: new Headers(headers) } as Request;
  expect(whyRefused(request, { port: 4100, secret: "s3cret" }) === undefined).toBe(isLetIn);
});

const brief = (row) => {
  const side = (line) => (line ? `${line.number}${line.text}${line.isUnended ? "$" : ""}` : "");
  if (row.kind === "hunk") return "@";
  return row.kind === "same" ? `${row.older}=${side(row.line)}` : `${side(row.removed)}|${side(row.added)}`;
};

test.each([
  [["@@ -4,3 +7,2 @@", " a", "-b", "-c", "+B"], "@ 4=7a 5b|8B 6c|"],
  [["@@ -0,0 +1,2 @@", "+a", "+@@ -9 +9 @@"], "@ |1a |2@@ -9 +9 @@"],
  [["@@ -1,1 +1,1 @@", "-a", "\\ No newline at end of file", "+a"], "@ 1a$|1a"],
  [["@@ -1,1 +1,1 @@", "-a", "+b", "@@ -9,1 +9,2 @@", " c", "+d"], "@ 1a|1b @ 9=9c |10d"],
  [[" a", " @@ -5 +5 @@"], "1=1a 2=2@@ -5 +5 @@"],
])("the rows of %j", (lines, expected) => {
  expect([...rowsOf(lines)].map(brief).join(" ")).toBe(expected);
});

test("a very long line is cut, and says by how much", () => {
  const [row] = highlighted("a.txt", [...rowsOf([`+${"x".repeat(2500)}`])]);
  expect(row).toMatchObject({ added: { cut: 500, pieces: [{ text: "x".repeat(2000) }] } });
});

test("a change of line ends alone is marked", () => {
  expect(highlighted("a.txt", [...rowsOf(["-a\r", "+a"])])).toMatchObject([{ removed: { hasReturn: true } }]);
});

const member = (id, createdAt, from, ...turns) => ({
  id,
  createdAt,
  from,
  turns: turns.map(([number, at, more]) => ({ number, at, ...more })),
});

test.each([
  [
    "a fork that is merged back",
    [member("a", 0, undefined, [1, 1], [2, 9, { merged: "b" }]), member("b", 2, { session: "a", turn: 1 }, [2, 3])],
    "a a1 b b2 a2",
    "a-line-a1 a1-fork-b b-line-b2 a1-line-a2 b2-merge-a2",
  ],
  [
    "a clock that was set back",
    [member("a", 50, undefined, [1, 40], [7, 30, { skipped: 5 }]), member("b", 10, { session: "a", turn: 7 }, [8, 11])],
    "a a1 a7 b b8",
    "a-line-a1 a1-gap-a7 a7-fork-b b-line-b8",
  ],
])("the graph of %s", (_, family, order, links) => {
  const { rows, edges } = layOut(family);
  const names = rows.map(({ session, turn }) => session.id + (turn?.number ?? ""));
  expect(names.join(" ")).toBe(order);
  expect(edges.map(({ from, to, kind }) => `${names[from]}-${kind}-${names[to]}`).join(" ")).toBe(links);
});
