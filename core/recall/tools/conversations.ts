/** Conversations that were never recorded. Reading them loads every agent's importer, so that is put off until a call. */
import * as z from "zod/mini";
import { UserError } from "../../base/errors";
import { CONVERSATION_ID } from "../threads";
import type { OpenConversation } from "../unrecorded";
import { PAGING, PAGING_IN_WORDS, type Paged, readPage } from "./paging";
import { OFFSET, recallTool } from "./tool";

const CONVERSATIONS_PER_PAGE = 20;

export const listConversations = recallTool({
  name: "list_conversations",
  description:
    "List the conversations that agents have had in this project and that mendcode never recorded, newest first. " +
    "One that the user has not opened to you may come without its title.",
  input: z.object({ offset: OFFSET }),
  async run({ offset = 0 }, access) {
    const { workspace } = access;
    const { listUnrecorded } = await import("../unrecorded");
    const { conversations, unreadable, nextOffset } = await listUnrecorded(workspace, offset, CONVERSATIONS_PER_PAGE);
    // A title is, as a rule, the first prompt.
    const seesTitles = workspace.config.recall.sessions === "project";
    return {
      conversations: conversations.map(({ title, ...facts }) => {
        const isOpen = access.wasOpened(facts.id);
        return { ...facts, isOpen, title: isOpen || seesTitles ? title : undefined };
      }),
      unreadable: unreadable || undefined,
      nextOffset,
    };
  },
});

function pagesOf({ id, turns, itemsOf }: OpenConversation): Paged {
  return {
    name: `Conversation ${id}`,
    *turnsFrom(newest) {
      for (let number = Math.min(newest, turns); number > 0; number--) yield number;
    },
    messagesOf: (turn) => itemsOf(turn).map((item, at) => ({ ...item, turn, position: at + 1 })),
  };
}

export const readConversation = recallTool({
  name: "read_conversation",
  description: `With the user's consent, read a conversation that was never recorded, ${PAGING_IN_WORDS}`,
  input: z.object({
    conversation: z.string().check(z.regex(CONVERSATION_ID), z.describe("An id from list_conversations")),
    ...PAGING,
  }),
  async consent({ conversation: id }, access) {
    if (access.wasOpened(id)) return undefined;
    const { withUnrecorded } = await import("../unrecorded");
    return withUnrecorded(access.workspace, id, ({ agent, title, modifiedAt }) => ({
      id,
      summary: `Read a conversation with ${agent} that was never recorded: "${title}" (${modifiedAt.slice(0, 10)})`,
    }));
  },
  async run({ conversation: id, ...paging }, access) {
    if (!access.wasOpened(id))
      throw new UserError(
        "invalid_input",
        "The user has not opened that conversation to you.",
        `Ask them. They consent by writing @thread:${id} in a prompt.`,
      );
    const { withUnrecorded } = await import("../unrecorded");
    return withUnrecorded(access.workspace, id, (conversation) => ({
      conversation: id,
      title: conversation.title,
      ...readPage(pagesOf(conversation), paging),
    }));
  },
});
