import { expect, test } from "bun:test";
import { answerWith, type Dialog } from "../../../cli/screen/dialog";
import { edited, type Key, keyDecoder } from "../../../cli/screen/keys";
import { INITIAL_STATE, type KeyContext, type State, type Step, update } from "../../../cli/screen/state";
import { inTime } from "../../support/scenarios/recording";

const AROUND: KeyContext = {
  rows: [
    { key: "a", isOpen: true },
    { key: "a/1", parent: "a" },
    { key: "a/2", parent: "a" },
    { key: "b", isOpen: false },
  ],
  height: 3,
  canFilter: true,
  scrollTo: (wanted) => Math.max(0, Math.min(5, wanted)),
};

const keyOf = (name: string): Key => (name.length === 1 ? { name: "text", text: name } : { name });

test.each<[string, Partial<State>, Step["effect"]?]>([
  ["down down", { selected: "a/2" }],
  ["end down", { selected: "b" }],
  ["end pageup", { selected: "a/1" }],
  ["down left", { selected: "a" }],
  ["left", { opened: new Map([["a", false]]) }],
  ["end right", { opened: new Map([["b", true]]), focus: "list" }],
  ["right end up", { focus: "preview", scroll: 4 }],
  ["tab down tab down", { focus: "list", scroll: 0, selected: "a/1" }],
  ["tab down right", { tab: "diff", scroll: 0 }],
  ["tab / q /", { query: "q/", focus: "list" }],
  ["ctrl-f ctrl-f ctrl-f ctrl-f ctrl-f", { filter: "live" }],
  ["q tab escape", { query: "q", focus: "list" }],
  ["q escape", { query: "" }],
  ["q escape escape", {}, "quit"],
  ["down enter", { selected: "a/1" }, "choose"],
])("the keys %s", (keys, state, effect = undefined) => {
  const step = keys
    .split(" ")
    .reduce<Step>((at, name) => update(at.state, keyOf(name), AROUND), { state: INITIAL_STATE });
  expect(step.state).toMatchObject(state);
  expect(step.effect).toBe(effect);
});

test("a pasted letter answers no question, and a typed one does", () => {
  const dialog: Dialog = { title: "Undo?", choices: [{ key: "y", label: "Undo" }] };
  const body = { height: 5, length: 0 };
  expect(answerWith(dialog, { name: "paste", text: "y" }, body)).toEqual({ dialog });
  expect(answerWith(dialog, keyOf("y"), body)).toEqual({ answer: "y" });
});

test("backspace takes a whole character, and Ctrl-W a word", () => {
  expect(edited("a👩‍👩‍👧", keyOf("backspace"))).toBe("a");
  expect(edited("", keyOf("backspace"))).toBe("");
  expect(edited("rate limit ", keyOf("ctrl-w"))).toBe("rate ");
});

test("keys are the same when their bytes arrive one at a time", async () => {
  const keys: Key[] = [];
  const { promise, resolve } = Promise.withResolvers();
  const feed = keyDecoder((key) => (key.name === "enter" ? resolve(0) : keys.push(key)));
  for (const byte of Buffer.from("語\x1b[A\x1b[6~\x06\x1b[200~a\r\x1b[Bb\x1b[201~\r")) feed(Buffer.of(byte));
  await inTime(promise, "the key");
  expect(keys).toEqual([...["語", "up", "pagedown", "ctrl-f"].map(keyOf), { name: "paste", text: "a b" }]);
});
