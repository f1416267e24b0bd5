import { drop, type NativePart, type OpenRows } from "../shared/native-parts";
import { type Message, type Part, storedMessages, typedText } from "./messages";

function replyPart(part: Part, parts: Part[]): NativePart[] {
  const { id, type, text: key = "", callID = id, state } = part;
  const remove = () => drop(parts, part);
  if (type === "reasoning") return [{ kind: "reasoning", key, remove }];
  if (type === "text") return [{ kind: "agent_message", key, write: (text) => Object.assign(part, { text }), remove }];
  if (!state) return [];
  const write = (text: string) => {
    state[state.status === "error" ? "error" : "output"] = text;
    if (state.metadata?.output !== undefined) state.metadata.output = text;
  };
  return [{ kind: "tool", key: callID, write, remove }];
}

function partsOf({ info, parts }: Message): NativePart[] {
  if (info.role !== "user") return parts.flatMap((part) => replyPart(part, parts));
  const [typed, ...more] = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
  if (!typed || more.length > 0) return [];
  // We no longer know whether the user typed the prompt's quotes or `opencode run` added them, so there is a part for
  // each reading.
  return [...new Set([typedText(parts, false), typedText(parts, true)])].map((key) => ({
    kind: "user_message",
    key,
    write: (text) => Object.assign(typed, { text }),
    remove: () => parts.splice(0),
  }));
}

export function openRows(stored: readonly unknown[]): OpenRows {
  const messages = storedMessages(stored);
  return {
    parts: messages.flatMap(partsOf),
    rows: () => messages.filter(({ parts }) => parts.some(({ type }) => type !== "step-start")),
  };
}
