import { blameFile } from "./blame";
import { listConversations, readConversation } from "./conversations";
import { listVisibleSessions } from "./list";
import { link, notes, rename, replaceNotes, settle, stats } from "./organise";
import { readSession } from "./read";
import { searchHistory } from "./search";

export const RECALL_TOOLS = [
  listVisibleSessions,
  searchHistory,
  readSession,
  listConversations,
  readConversation,
  blameFile,
  stats,
  notes,
  replaceNotes,
  rename,
  link,
  settle,
];
