/**
 * Turns the user's messages into an agent's prompt, and puts them back in place of that prompt in what the agent
 * logged.
 */

import { makeFolders, replaceFile } from "../../../git/base/disk";
import type { HeadlessPrompt } from "../../agents/shared/headless";
import type { Conversation } from "../../model/conversation";
import type { UserMessage } from "../../model/messages";
import type { Item } from "../../model/transcript";
import { listAttached, storedName, TEXT } from "../../store/attachments";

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
      makeFolders(folder, 0o700);
      replaceFile(path, file.content, 0o600);
      return { ...file, path };
    });
  return { texts: messages.map(textOf), files };
}

function itemOf({ text, attachments }: UserMessage, itemId: string, status = "completed"): Item {
  return { itemId, kind: "user_message", text, status, ...listAttached(attachments) };
}

/**
 * Removes the digests that we put before the prompt. A rebuilt conversation gets digests of its own, which must not
 * come twice.
 */
function withoutPreface(rows: unknown[], preface: string): unknown[] {
  const strip = (_: string, value: unknown) =>
    typeof value === "string" ? value.replace(`${preface}\n\n`, "") : value;
  return JSON.parse(JSON.stringify(rows), strip);
}

/** The messages that a logged item holds. If it is exactly the first of them, it holds no other, however alike. */
function messagesIn(item: Item, candidates: readonly UserMessage[]): UserMessage[] {
  if (item.kind !== "user_message") return [];
  const contained = candidates.filter(({ text }) => item.text.includes(text.trim()));
  const [first] = contained;
  return first && item.text.trim() === textOf(first).trim() ? [first] : contained;
}

/**
 * An agent logs messages that it got together as one, with text attachments pasted in. This gives each its own item
 * again. `opening` began the turn, and `steered` were sent while it ran.
 */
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
    const own = messagesIn(item, waiting);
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
