/** A sub-agent is a child session. Our plugin sends its messages, and `import` reads them from the database. */

import { compareText } from "../../../git/base/paths";
import * as is from "../../../git/base/schema";
import type { SubAgentClue } from "../../model/sub-agents";
import type { SubAgentLog } from "../../model/transcript";
import { countOf, fieldsOf } from "../shared/fields";
import { collectSubAgents } from "../shared/sub-agent-logs";
import { conversationFrom } from "./conversation";
import { type Message, schemas } from "./messages";

export interface ChildSession {
  id: string;
  messages: Message[];
  /** Only from the plugin: the call with which the main agent started it, and its kind. */
  call?: string;
  agent?: string;
}

export function childrenSchema(): is.Schema<ChildSession[] | undefined> {
  const text = is.optional(is.string());
  return is.optional(
    is.array(is.object({ id: is.string(), messages: is.array(schemas().message), call: text, agent: text })),
  );
}

function inOrder(messages: readonly Message[]): Message[] {
  const createdAt = ({ info }: Message) => countOf(fieldsOf(info.time).created);
  return messages
    .map(({ info, parts }) => ({ info, parts: parts.toSorted((a, b) => compareText(a.id, b.id)) }))
    .sort((a, b) => createdAt(a) - createdAt(b));
}

export function subAgentsIn(children: readonly ChildSession[], clues: readonly SubAgentClue[]): SubAgentLog[] {
  const byId = new Map<string | undefined, ChildSession>(children.map((child) => [child.id, child]));
  return collectSubAgents(clues, ({ nativeId, call, agent }) => {
    const child = byId.get(nativeId);
    if (!child) return undefined;
    const read = () => conversationFrom(inOrder(structuredClone(child.messages)), { isHeadless: false });
    return { id: child.id, call: call ?? child.id, agent, read };
  });
}
