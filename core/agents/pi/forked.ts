/** A fork's file has a copy of its source's entries, with their ids. Its header has the path of the source's file. */
import { type Ancestry, byPromptId } from "../shared/ancestry";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { readLogLines, startOfLog } from "../shared/log-lines";
import { PROMPT_MARK, parseRow } from "./rows";

function headerOf(log: string): Fields {
  return fieldsOf(readLogLines(log, startOfLog(log))?.lines[0]?.value);
}

/** The source may be a fork that never had a turn, so its own sources count too. */
function sourcesOf(log: string): string[] {
  const ids = new Map<string, string | undefined>();
  for (let file = stringOf(headerOf(log).parentSession); file && !ids.has(file); ) {
    const { id, parentSession } = headerOf(file);
    ids.set(file, stringOf(id));
    file = stringOf(parentSession);
  }
  return [...ids.values()].filter((id) => id !== undefined);
}

export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const prompts = new Set<string>();
  // A fork from before a prompt has that prompt's mark, so only a mark with a message after it counts.
  let mark: string | undefined;
  for (const { id, customType, message } of history.flatMap((value) => parseRow(value) ?? [])) {
    if (customType === PROMPT_MARK) mark = id;
    else if (mark && message?.role === "user") prompts.add(mark);
  }
  if (!log || prompts.size === 0) return undefined;
  return { conversations: sourcesOf(log), prompts: [...prompts], promptsOf: byPromptId };
}
