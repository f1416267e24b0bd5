/** The rules in which real servers differ, each copied by a scripted one. */
import { expect, test } from "bun:test";
import { ReasoningEcho } from "../../../core/drivers/engine/reasoning";
import { call, engineSite, say, think } from "../../support/agents/engine";
import { USAGE } from "../../support/agents/model-server";

const delta = (fields: object, finish_reason?: string) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
const toolCall = (id: string, index?: number) => ({
  tool_calls: [{ index, id, type: "function", function: { name: "read", arguments: '{"path":"a.txt"}' } }],
});
const reads = (thought: object) => ({ chunks: [delta(thought), delta(toolCall("functions.read:0", 0), "tool_calls")] });
const READ = call("read", { path: "a.txt" });

function vendor(settings: object = {}) {
  const site = engineSite("openai-compatible");
  const providers = { test: { type: "openai-compatible", baseUrl: site.model.url, ...settings } };
  site.model.configure(site.repo, { providers });
  const responses = () => site.model.requests.at(-1)?.body.messages.filter(({ role }) => role === "assistant") ?? [];
  return { ...site, responses };
}

test("reasoning goes back in the fields in which it came, with its call's own id", async () => {
  using site = vendor();
  const reasoning_details = [{ type: "reasoning.encrypted", data: "SIGNED", index: 0 }];
  expect((await site.send("Go", reads({ reasoning: "Hmm", reasoning_details }))).outcome).toBe("completed");
  expect(site.responses()).toMatchObject([
    { reasoning: "Hmm", reasoning_details, tool_calls: [{ id: "functions.read:0" }] },
  ]);
  expect(site.responses()[0]).not.toHaveProperty("reasoning_content");
  expect(JSON.stringify(site.repo.json("show"))).not.toContain("SIGNED");
});

test.each([
  [{}, 1],
  [{ reasoning: "none" }, 0],
])("a server that refuses reasoning gets none, and with %j refuses %d times", async (settings, refusals) => {
  using site = vendor(settings);
  site.model.rule = ({ messages }) =>
    messages.some((message) => "reasoning_content" in message) && "property 'reasoning_content' is unsupported";
  const step = [...think("Hmm", ""), ...READ];
  expect(await site.send("Go", step, step, say("Read."))).toMatchObject({ outcome: "completed", text: "Read." });
  expect(site.model.refusals).toHaveLength(refusals);
});

test("a server that demands reasoning gets that of the model's earlier turns, and no other model's", async () => {
  using site = vendor();
  await site.send("One", [...think("Mine", ""), ...READ]);
  site.model.script("Two", [...think("Another's", ""), ...READ]);
  await site.json("send", "Two", "--model", "test/other");
  site.model.rule = ({ messages }) =>
    messages.some(({ role, reasoning_content }) => role === "assistant" && !reasoning_content) &&
    "The `reasoning_content` in the thinking mode must be passed back to the API.";
  expect((await site.json("send", "Three", "--model", "test/main")).outcome).toBe("completed");
  expect(site.responses().map(({ reasoning_content }) => reasoning_content)).toEqual([
    "Mine",
    ...Array(3).fill("(none)"),
  ]);
});

test("a server that refuses every form of reasoning fails the turn", async () => {
  using site = vendor();
  site.model.rule = () =>
    site.model.requests.length % 2 ? "reasoning_content is missing" : "reasoning_content is unsupported";
  expect(await site.send("Go")).toMatchObject({ outcome: "failed", error: { code: "refused" } });
  expect(site.model.requests).toHaveLength(3);
});

test.each([
  [
    "the pieces of a signed block are joined",
    [{ text: "Let" }, { text: " me", signature: null }, { signature: "S" }, { text: "Next", index: 1 }],
    [
      { text: "Let me", signature: "S" },
      { text: "Next", index: 1 },
    ],
  ],
  [
    "encrypted blocks stay apart",
    ["A", "B"].map((data) => ({ type: "reasoning.encrypted", data })),
    ["A", "B"].map((data) => ({ type: "reasoning.encrypted", data })),
  ],
])("in reasoning_details, %s", (_, pieces, blocks) => {
  const whole = (block: object) => ({ type: "reasoning.text", index: 0, ...block });
  const echo = new ReasoningEcho();
  for (const piece of pieces) echo.add(delta({ reasoning_details: [whole(piece)] }));
  expect(echo.fields()).toEqual({ reasoning_details: blocks.map(whole) });
});

test.each([0, undefined])("calls that all have the index %p are told apart", async (index) => {
  using site = vendor();
  await site.send("Go", { chunks: [delta(toolCall("a", index)), delta(toolCall("b", index), "stop")] });
  expect(site.results()).toEqual(Array(2).fill(["completed", "one"]));
});

test("a reply that ends with an error fails the turn, keeps its words and runs no call", async () => {
  using site = vendor();
  const result = await site.send("Go", { chunks: [delta({ content: "Half a" }), delta(toolCall("a", 0), "error")] });
  expect(result).toMatchObject({ outcome: "failed", error: { code: "server" }, text: "Half a" });
  expect([site.model.requests.length, site.results()]).toEqual([1, []]);
});

test("an account without credit is asked once", async () => {
  using site = vendor();
  const result = await site.send("Go", { status: 429, message: "Pay", code: "insufficient_quota" });
  expect([result.error.code, site.model.requests.length]).toEqual(["quota", 1]);
});

test("a context that is full inside a stream is compacted, in pieces that the model takes", async () => {
  using site = vendor();
  for (const prompt of ["One", "Two"]) await site.send(prompt, say("word ".repeat(1000)));
  site.model.rule = (body) => !body.tools && JSON.stringify(body).length > 8000 && "maximum context length is 2000";
  site.model.asides.push(...Array(4).fill(say("The gist.")));
  const full = { chunks: [{ error: { code: 400, message: "No room", type: "exceed_context_size_error" } }] };
  expect(await site.send("Three", full, say("Room."))).toMatchObject({ outcome: "completed", text: "Room." });
  expect(site.model.lastHistory).toEqual([expect.stringContaining("> The gist."), "user: Three"]);
  const summarised = site.model.requests.filter(({ tools }) => tools.length === 0).slice(site.model.refusals.length);
  expect(JSON.stringify(summarised.map(({ history }) => history))).toMatch(/User: One.*came before.*User: Two/);
  expect(site.model.refusals).toHaveLength(1);
});

test("Anthropic is asked to cache the system prompt and each request, and the turn counts the cached tokens", async () => {
  using site = engineSite("anthropic");
  const { usage } = await site.send("Go", READ, [...READ, ...READ]);
  const marked = site.model.requests.map(({ body: { system = [], messages } }) =>
    [...system, ...messages.flatMap<unknown>(({ content }) => content)].flatMap((block, position) =>
      Object.hasOwn(block as object, "cache_control") ? [position] : [],
    ),
  );
  expect(marked).toEqual([
    [0, 1],
    [0, 1, 3],
    [0, 3, 7],
  ]);
  expect(usage).toMatchObject({ cacheRead: 3 * USAGE.cacheRead, cacheWrite: 3 * USAGE.cacheWrite });
  expect(site.repo.json("show").usage).toEqual(usage);
});
