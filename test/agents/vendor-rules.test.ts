import { expect, test } from "bun:test";
import { EncryptedReasoning, ThinkingSignatures, ThoughtSignatures } from "../support/agents/vendor-rules";

const user = (content: string) => ({ role: "user", content });
const done = { type: "text", text: "Done." };
const thinking = (word: string) => ({ type: "thinking", thinking: word, signature: btoa(word) });
const WORDS = ["one", "two", "three"];
const DROP = { block_binding: { prefix_mismatch_behavior: "drop_block" } };

test.each([
  ["nothing changed", () => undefined, undefined],
  ["the oldest thinking left out", ({ messages }) => messages[1].content.shift(), undefined],
  ["thinking left out in between", ({ messages }) => messages[3].content.shift(), "messages.5"],
  ["a changed prompt", ({ messages }) => messages.splice(2, 1, user("other")), "messages.3"],
  ["changed tools", (request) => request.tools.pop(), "messages.1"],
  ["a change, with drop_block", (request) => Object.assign(request, { system: "", thinking: DROP }), undefined],
  [
    "a change, for an older model",
    (request) => Object.assign(request, { system: "", model: "claude-opus-5" }),
    undefined,
  ],
  ["reworded thinking", ({ messages }) => Object.assign(messages[5].content[0], { thinking: "four" }), "messages.5"],
])("Anthropic, given %s", (_, change, refusedAt) => {
  const rules = new ThinkingSignatures();
  const request = { model: "claude-opus-5-5", system: "Help.", tools: [{ name: "read" }], messages: [] };
  for (const word of WORDS) {
    request.messages.push(user(word));
    const content = [thinking(word), done];
    rules.issue(request, content);
    request.messages.push({ role: "assistant", content });
  }
  change(request);
  expect(rules.faultIn(request)?.split(".content")[0]).toBe(refusedAt);
});

test("OpenAI refuses another account's reasoning, and a known item without its reasoning", () => {
  const rules = new EncryptedReasoning();
  const input = [
    { id: "rs", type: "reasoning", encrypted_content: "sealed" },
    { id: "fc", type: "function_call" },
  ];
  rules.issue("first", input);
  expect(rules.faultIn("first", { input })).toBeUndefined();
  expect(rules.faultIn("second", { input })).toContain("could not be verified");
  expect(rules.faultIn("first", { input: input.slice(1) })).toContain("without its required");
});

test("Gemini refuses another account's signature, and a call of the current turn without one", () => {
  const rules = new ThoughtSignatures();
  const prompt = { role: "user", parts: [{ text: "Go" }] };
  const unsigned = { role: "model", parts: [{ functionCall: {} }] };
  const signed = { role: "model", parts: rules.issue("first", unsigned.parts) };
  const fault = (account: string, ...contents) => rules.faultIn(account, "gemini-3-pro", { contents });
  expect(fault("first", prompt, unsigned, prompt, signed)).toBeUndefined();
  expect(fault("first", prompt, unsigned)).toContain("missing");
  expect(fault("second", prompt, signed)).toContain("Corrupted");
});
