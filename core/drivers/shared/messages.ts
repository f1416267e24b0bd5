/** Our messages as an agent's prompt, and back again in what it recorded. */
import { mkdirSync } from "node:fs";
import { replaceFile } from "../../../git/base/disk";
import type { HeadlessPrompt } from "../../agents/shared/headless";
import type { Conversation } from "../../model/conversation";
import type { UserMessage } from "../../model/messages";
import type { Item } from "../../model/transcript";
import { storedName, TEXT } from "../../store/attachments";

function textOf({ text, attachments }: UserMessage): string {
  const inlined = attachments
    .filter(({ mime }) => mime === TEXT)
    .map(
      ({ name, content }) =>
        `<attachment name=${JSON.stringify(name)}>\n${content.toString().trimEnd()}\n</attachment>`,
    );
  return [text, ...inlined].join("\n\n");
}

/** Images and documents are written into `folder`. */
export function headlessPrompt(messages: readonly UserMessage[], folder: string): HeadlessPrompt {
  const files = messages
    .flatMap(({ attachments }) => attachments.filter(({ mime }) => mime !== TEXT))
    .map((file) => {
      // Agents tell a file's type by its name.
      const path = `${folder}/${storedName(file).replace(/\.\w*$|$/, `.${file.mime.split("/")[1]}`)}`;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      replaceFile(path, file.content, 0o600);
      return { ...file, path };
    });
  return { texts: messages.map(textOf), files };
}

function itemOf({ text, attachments }: UserMessage, itemId: string, status = "completed"): Item {
  const listed = attachments.map((file) => ({ name: storedName(file), mime: file.mime, bytes: file.content.length }));
  return { itemId, kind: "user_message", text, status, ...(listed.length > 0 && { attachments: listed }) };
}

/** A rebuilt conversation is told anew what it has missed, so its rows must not say that too. */
function withoutPreface(rows: unknown[], preface: string): unknown[] {
  const strip = (_: string, value: unknown) =>
    typeof value === "string" ? value.replace(`${preface}\n\n`, "") : value;
  return JSON.parse(JSON.stringify(rows), strip);
}

/** An agent logs the messages that it got together as one, with attachments pasted in. Here each is itself again. */
export function withMessages(
  conversation: Conversation,
  opening: readonly UserMessage[],
  steered: readonly UserMessage[],
  preface: string | undefined,
): Conversation {
  // A result without its call is one that the agent filled in for an earlier turn, which was cut short.
  const logged = conversation.items.filter(({ kind, tool }) => kind !== "tool" || tool);
  const first = logged.find(({ kind }) => kind === "user_message");
  const id = first?.itemId ?? "prompt";
  const waiting = [...steered];
  const rest = logged.flatMap((item) => {
    if (item === first) return [];
    const joined = item.kind === "user_message" ? waiting.filter(({ text }) => item.text.includes(text.trim())) : [];
    const own =
      item.text.trim() === textOf(joined[0] ?? { text: "", attachments: [] }).trim() ? joined.slice(0, 1) : joined;
    for (const message of own) waiting.splice(waiting.indexOf(message), 1);
    return own.length > 0
      ? own.map((message, at) => itemOf(message, at ? `${item.itemId}:${at}` : item.itemId))
      : [item];
  });
  const files = [...opening, ...steered].flatMap(({ attachments }) => attachments);
  return {
    ...conversation,
    items: [
      ...opening.map((message, at) => itemOf(message, at ? `${id}:${at}` : id)),
      ...rest,
      // The turn ended before the agent took these up.
      ...waiting.map((message, at) => itemOf(message, `${id}:unread:${at}`, "cancelled")),
    ],
    native: preface ? withoutPreface(conversation.native, preface) : conversation.native,
    attachments: [
      ...conversation.attachments,
      ...files.map((file) => ({ name: storedName(file), content: file.content })),
    ],
  };
}
