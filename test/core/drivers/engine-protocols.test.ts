import { describe, expect, test } from "bun:test";
import { PROTOCOLS } from "../../support/agents/chat-protocols";
import { ChatServer, call, DUMMY_KEY, engineSite, runAsync, say, think } from "../../support/agents/engine";

const busy = (status: number, after = "0") => ({ status, message: "Busy", headers: { "retry-after": after } });

describe.each([...PROTOCOLS])("over %s", (protocol) => {
  test("a turn reads, edits and runs a command, and is recorded so that undo takes it back", async () => {
    using site = engineSite(protocol);
    const result = await site.send(
      "Count up",
      [...say("Looking."), ...call("read", { path: "a.txt" })],
      [...call("edit", { path: "a.txt", old: "one", new: "two" }), ...call("shell", { command: "cp a.txt b; cat b" })],
      say("Counted."),
    );
    expect(result).toMatchObject({ text: "Counted.", model: "test/main", usage: { input: 300, cacheRead: 21 } });
    expect(site.model.requests[0]).toMatchObject({ model: "main", key: DUMMY_KEY });
    const during = site.model.requests.at(-1)?.history ?? [];
    expect(site.results()).toEqual([
      ["completed", "one"],
      ["completed", "Wrote a.txt."],
      ["completed", "two"],
    ]);

    await site.send("Again");
    expect(site.model.requests.at(-1)?.history.slice(0, -2)).toEqual(during);
    site.repo.json("undo", "1");
    expect(site.repo.git("status", "--short")).toBe("");
  });

  test("a cut stream is asked for again, and none of its calls runs", async () => {
    using site = engineSite(protocol);
    const cut = [...say("Half a"), ...call("write", { path: "cut.txt", content: "x" })];
    expect(await site.send("Go", { cut }, say("Whole."))).toMatchObject({ outcome: "completed", text: "Whole." });
    expect(site.repo.exists("cut.txt")).toBe(false);
    expect(site.repo.json("show").items).toMatchObject([{ text: "Go" }, { text: "Whole." }]);
  });

  test("a silent server fails the turn, which keeps what had come", async () => {
    using site = engineSite(protocol, undefined, { responseTimeout: 1 });
    const result = await site.send("Go", { cut: say("Half a"), stalls: true });
    expect(result).toMatchObject({ outcome: "failed", error: { code: "timeout" }, text: "Half a" });
  });

  test("after a 429 the next request waits as long as it was told to", async () => {
    using site = engineSite(protocol);
    expect((await site.send("Go", busy(429, "1.2"), say("Through."))).text).toBe("Through.");
    const [first, second] = site.model.requests.map(({ at }) => at);
    expect(second).toBeGreaterThanOrEqual(Number(first) + 1190);
  });

  test.each([
    ["a server that stays busy", "server", 5, Array(9).fill(busy(503))],
    ["a wait longer than the time-out", "rate_limit", 1, [busy(429, new Date(Date.now() + 864e5).toUTCString())]],
    ["a refused key", "auth", 1, [{ status: 401, message: `Bad key ${DUMMY_KEY}` }]],
  ])("%s fails the turn as %s after %d requests", async (_, code, requests, steps) => {
    using site = engineSite(protocol);
    const result = await site.send("Go", ...steps);
    expect(result).toMatchObject({ outcome: "failed", error: { code } });
    expect(JSON.stringify(result)).not.toContain(DUMMY_KEY);
    expect(site.model.requests).toHaveLength(requests);
  });

  test("a redirect is not followed", async () => {
    using site = engineSite(protocol);
    using other = new ChatServer(protocol);
    const location = `${other.url}/v1/${protocol === "anthropic" ? "messages" : "chat/completions"}`;
    expect((await site.send("Go", { status: 307, message: "Moved", headers: { location } })).outcome).toBe("failed");
    expect(other.requests).toEqual([]);
  });

  test("malformed calls each get an error, and the history stays acceptable", async () => {
    using site = engineSite(protocol);
    const calls = [
      call("read", '{"path": "a.t'),
      call("read", "[1]"),
      call("shell", { command: 7 }),
      call("no such.tool", {}),
      call("search", ""),
    ];
    expect((await site.send("Go", calls.flat())).outcome).toBe("completed");
    expect(site.results()).toEqual([
      ["failed", expect.stringContaining("not a valid JSON object")],
      ["failed", expect.stringContaining("expected object")],
      ["failed", expect.stringMatching(/expected string.*command/s)],
      ["failed", expect.stringContaining("There is no tool named")],
      ["completed", "a.txt"],
    ]);
    expect((await site.send("Next")).outcome).toBe("completed");
  });

  test("reasoning goes back within its turn only, and no signature is stored", async () => {
    using site = engineSite(protocol);
    await site.send("Go", [...think("Hmm", "SIGNED"), ...call("read", { path: "a.txt" })]);
    expect(site.model.lastHistory).toContain("thinking: Hmm");
    expect(JSON.stringify(site.model.requests.at(-1)).includes("SIGNED")).toBe(protocol === "anthropic");
    expect(JSON.stringify(site.repo.json("show"))).not.toContain("SIGNED");
    await site.send("Next");
    expect(site.model.lastHistory).not.toContain("thinking: Hmm");
  });

  test("attachments reach the model, in later turns too", async () => {
    using site = engineSite(protocol);
    const image = Buffer.from("\x89PNG\r\n\x1a\n\0\0", "latin1");
    site.repo.write({ "shot.png": image });
    await runAsync(site.repo, "send", "Look", "--attach", "shot.png", "--attach", "a.txt", "--agent", "builtin");
    const sent = ["user: Look", `file: ${image.toString("base64")}`, "user: Attached file a.txt:\none\n"];
    expect(site.model.lastHistory).toEqual(sent);
    await site.send("Next");
    expect(site.model.lastHistory.slice(0, 3)).toEqual(sent);
  });
});
