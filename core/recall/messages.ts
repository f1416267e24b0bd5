/** A turn as an agent may read it. */
import type { Repository } from "../../git/repository/repository";
import type { TurnRecord } from "../model/state";
import { type Item, promptItem } from "../model/transcript";
import { ownName } from "../store/attachments";
import type { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";
import { safeValue } from "./shown";

/**
 * An agent sees only these kinds of item. Reasoning is left out, and so are notices, which can quote undone turns and
 * other sessions.
 */
const ROLES: Record<string, ShownItem["role"]> = { user_message: "user", agent_message: "agent", tool: "tool" };

export interface ShownItem extends Pick<Item, "text" | "status" | "tool"> {
  role: "user" | "agent" | "tool";
  /** Their names. */
  attachments?: string[];
}

export interface ShownMessage extends ShownItem {
  turn: TurnRecord;
  /** The message's position in its turn, from 1 up. */
  position: number;
}

/** Redacted. With a `repository`, also of that project's own secrets, which a stored turn has lost already. */
export function shownItems(items: readonly Item[], repository?: Repository): ShownItem[] {
  return items
    .filter(({ kind }) => Object.hasOwn(ROLES, kind))
    .map((item) => {
      const plain = { ...item, text: Bun.stripANSI(item.text) };
      const { kind, text, status, tool, attachments } = safeValue(plain, repository) as Item;
      return { role: ROLES[kind] ?? "agent", text, status, tool, attachments: attachments?.map(ownName) };
    });
}

export function shownMessages({ repository }: Journal, turn: TurnRecord): ShownMessage[] {
  const { items, prompt } = readTranscript(repository.objects, turn);
  const spoken = shownItems(items);
  // A merge or a revert has only its prompt.
  const all = spoken.length > 0 ? spoken : shownItems([promptItem(turn.turnId, prompt)]);
  return all.map((item, at) => ({ ...item, turn, position: at + 1 }));
}

/** The strings in a tool's input, as they were written. */
export function stringsIn(input: unknown): string[] {
  if (typeof input === "string") return [input];
  return typeof input === "object" && input !== null ? Object.values(input).flatMap(stringsIn) : [];
}
