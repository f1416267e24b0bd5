import { expect, test } from "bun:test";
import { call, engineSite } from "../../support/agents/engine";

const send = ["send", "Go", "--agent", "builtin"];

test.each([
  ["no model", () => ({ model: undefined }), "No model is configured"],
  ["no provider", () => ({ model: "qwen3", providers: {} }), "No provider serves"],
  ["no address", () => ({ providers: { test: { type: "openai-compatible" } } }), "has no address"],
  ["no key", (test: object) => ({ providers: { test: { ...test, apiKeyEnv: "UNSET" } } }), "has no key"],
  [
    "two providers",
    (test: object) => ({ model: "main", providers: { a: test, b: test } }),
    "does not name its provider",
  ],
])("with %s the error says what to set, and no turn begins", async (_, settings, message) => {
  using site = engineSite();
  site.model.configure(site.repo, settings({ type: "anthropic", baseUrl: site.model.url }));
  expect((await site.json(...send)).error.message).toContain(message);
  expect(site.repo.git("for-each-ref", "refs/mendcode/sessions")).toBe("");
  expect(site.model.requests).toEqual([]);
});

test("a bare model goes to the only provider, and a local server gets no key from the environment", async () => {
  using site = engineSite("openai-compatible");
  const local = { type: "openai-compatible", baseUrl: `${site.model.url}/v1/` };
  site.model.configure(site.repo, { providers: { local } });
  site.repo.env.OPENAI_API_KEY = "dummy";
  expect((await site.json(...send, "--model", "meta/llama:8b")).model).toBe("local/meta/llama:8b");
  expect(site.model.requests).toMatchObject([{ model: "meta/llama:8b", key: undefined }]);
});

test("neither the environment nor the project's config chooses an endpoint", async () => {
  using site = engineSite();
  using other = engineSite();
  site.repo.env.ANTHROPIC_BASE_URL = `${other.model.url}/v1`;
  expect((await site.json(...send)).outcome).toBe("completed");
  expect((await site.json(...send, "--model", "anthropic/claude")).error.message).toContain("ANTHROPIC_BASE_URL");
  const providers = { test: { type: "anthropic", baseUrl: other.model.url } };
  site.repo.write({ ".mendcode.yaml": JSON.stringify({ engine: { providers } }) });
  expect((await site.json(...send)).error.message).toContain("engine");
  expect(other.model.requests).toEqual([]);
});

test("a turn stops at its step budget with every call answered", async () => {
  using site = engineSite("anthropic", undefined, { maxSteps: 2 });
  const read = call("read", { path: "a.txt" });
  expect((await site.send("Go", read, read, read)).error.code).toBe("step_limit");
  expect(site.results()).toEqual(Array(2).fill(["completed", "one"]));
  expect((await site.send("More")).outcome).toBe("completed");
});
