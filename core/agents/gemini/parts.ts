import * as z from "zod/mini";
import { drop, type NativePart, type OpenRows } from "../shared/native-parts";
import { isPrompt, type Message, type Part, partsOf, schemas, textOf, typedText } from "./rows";

const CallPart = z.object({ functionCall: z.object({ id: z.string() }) });

function resultParts(content: Part[]): NativePart[] {
  return content.flatMap((part): NativePart[] => {
    const { functionResponse: result } = part;
    const key = result?.id ?? CallPart.safeParse(part).data?.functionCall.id;
    const write = result && ((output: string) => Object.assign(result, { response: { output } }));
    return key ? [{ kind: "tool", key, write, remove: () => drop(content, part) }] : [];
  });
}

/** A reply's `toolCalls` holds each call with its result. Both may appear a second time in a message's `content`. */
function partsOfMessage(message: Message): NativePart[] {
  const content = partsOf(message.content);
  const { thoughts, toolCalls } = message;
  // Gemini CLI adds a reply's calls to its content only if that is a string, so a string has to stay one.
  const isPlain = message.type === "gemini" && typeof message.content === "string";
  if (!isPlain) message.content = content;
  const setText = (text: string) => {
    if (isPlain) message.content = text;
    const others = content.filter((part) => typeof part.text !== "string" || part.thought);
    content.splice(0, content.length, ...(text ? [{ text }] : []), ...others);
    message.displayContent = undefined;
  };
  if (isPrompt(message))
    return [{ kind: "user_message", key: typedText(textOf(content)), write: setText, remove: () => content.splice(0) }];
  if (message.type === "user") return resultParts(content);
  const reasoning = (thoughts ?? []).map((thought): NativePart => {
    const key = [thought.subject, thought.description].filter(Boolean).join("\n");
    return { kind: "reasoning", key, remove: () => drop(thoughts ?? [], thought) };
  });
  const calls = (toolCalls ?? []).flatMap((call): NativePart[] => {
    const result = partsOf(call.result);
    call.result = result;
    const write = (resultDisplay: string) => Object.assign(call, { resultDisplay });
    return [{ kind: "tool", key: call.id, write, remove: () => drop(toolCalls ?? [], call) }, ...resultParts(result)];
  });
  const reply: NativePart = { kind: "agent_message", key: textOf(content), write: setText, remove: () => setText("") };
  return [...reasoning, reply, ...calls, ...resultParts(content)];
}

export function openRows(stored: readonly unknown[]): OpenRows {
  // A message that was stored twice counts once, in its later form, as in a resume.
  const rows = new Map<unknown, { message?: Message; value: unknown }>();
  for (const value of stored) {
    const message = schemas().Message.safeParse(value).data;
    rows.set(message?.id ?? value, { message, value: message ?? value });
  }
  const isKept = ({ content, toolCalls, thoughts }: Message) =>
    [partsOf(content || []), toolCalls, thoughts].some((list) => list?.length);
  return {
    parts: [...rows.values()].flatMap(({ message }) => (message ? partsOfMessage(message) : [])),
    rows: () => [...rows.values()].filter(({ message }) => !message || isKept(message)).map(({ value }) => value),
  };
}
