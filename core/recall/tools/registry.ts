import { blameFile, listSessions, searchHistory } from "./find";
import { link, notes, rename, replaceNotes, settle, stats } from "./organise";
import { readSession } from "./read";

export const RECALL_TOOLS = [
  listSessions,
  searchHistory,
  readSession,
  blameFile,
  stats,
  notes,
  replaceNotes,
  rename,
  link,
  settle,
];
