/** A turn as an agent may read it. */
import type { TurnRecord } from "../model/state";
import type { Item } from "../model/transcript";
import type { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";
import { safeValue } from "./shown";

/**
 * An agent sees only these kinds of item. Reasoning is left out, and so are notices, which can quote undone turns and
 * other sessions.
 */
const ROLES: Record<string, ShownMessage["role"]> = { user_message: "user", agent_message: "agent", tool: "tool" };

export interface ShownMessage extends Pick<Item, "text" | "status" | "tool" | "attachments"> {
  role: "user" | "agent" | "tool";
  turn: TurnRecord;
  /** The message's position in its turn, from 1 up. */
  position: number;
}

export function shownMessages({ repository }: Journal, turn: TurnRecord): ShownMessage[] {
  const { items, prompt } = readTranscript(repository.objects, turn);
  const spoken = items.filter(({ kind }) => Object.hasOwn(ROLES, kind));
  // A merge or a revert has only its prompt.
  const all = spoken.length > 0 ? spoken : [{ itemId: "", kind: "user_message", text: prompt, status: "completed" }];
  return all.map((item, at) => {
    const { kind, text, status, tool, attachments } = safeValue({ ...item, text: Bun.stripANSI(item.text) }) as Item;
    return { role: ROLES[kind] ?? "agent", text, status, tool, attachments, turn, position: at + 1 };
  });
}

/** The strings in a tool's input, as they were written. */
export function stringsIn(input: unknown): string[] {
  if (typeof input === "string") return [input];
  return typeof input === "object" && input !== null ? Object.values(input).flatMap(stringsIn) : [];
}
