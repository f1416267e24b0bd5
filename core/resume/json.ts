import type { Item } from "../model/transcript";
import type { Journal } from "../store/journal";
import { messagesOf } from "./messages";
import type { Resumption } from "./resume";
import { revisionOf } from "./revise";

/** What `edit TURN` prints with `--json`: the parts of the turn's conversation that can be changed. */
export interface EditablePartsJson {
  session: string;
  turn: number;
  revision: number;
  /** An address is a message's number, such as `2`, or with a part's number, such as `2.1`. */
  parts: (Item & { address: string })[];
}

export function editablePartsJson(journal: Journal, turn: number, items: readonly Item[]): EditablePartsJson {
  const parts = messagesOf(items).flatMap((message, messageIndex) =>
    message.map((item, partIndex) => ({
      address: message.length > 1 ? `${messageIndex + 1}.${partIndex + 1}` : `${messageIndex + 1}`,
      ...item,
    })),
  );
  return { session: journal.id, turn, revision: revisionOf(journal), parts };
}

/** What `resume` prints with `--json`. Its `argv` ends with the arguments that the user gave for the agent. */
export function resumeJson(ready: Resumption, agentArgs: readonly string[]): Resumption {
  return { ...ready, argv: [...ready.argv, ...agentArgs] };
}
