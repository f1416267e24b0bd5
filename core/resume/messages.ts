import { UserError } from "../base/errors";
import type { Item } from "../model/transcript";

/** Each prompt is a message, and so is all that the agent says and does until the next. The items are its parts. */
export function messagesOf(items: readonly Item[]): Item[][] {
  const messages: Item[][] = [];
  for (const item of items) {
    const open = messages.at(-1);
    if (open && item.kind !== "user_message" && open[0]?.kind !== "user_message") open.push(item);
    else messages.push([item]);
  }
  return messages;
}

/** `2` is the second message, and `2.3` its third part. An item's id names that part too. */
export function selectItems(items: readonly Item[], address: string, turn: number): Item[] {
  const [, message, part] = /^(\d+)(?:\.(\d+))?$/.exec(address) ?? [];
  const parts = messagesOf(items)[Number(message) - 1] ?? [];
  const numbered = parts.filter((_, at) => part === undefined || at + 1 === Number(part));
  const found = numbered.length > 0 ? numbered : items.filter(({ itemId }) => itemId === address);
  if (found.length > 0) return found;
  throw new UserError(
    "not_found",
    `Turn ${turn} has no message or part "${address}".`,
    `Run \`mendcode edit ${turn}\` to list them.`,
  );
}
