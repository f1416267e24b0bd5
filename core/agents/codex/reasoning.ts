/** Reasoning is encrypted for one organisation. Any other gets a 400 for each request that holds it. */
import { type Fields, fieldsOf, listOf } from "../shared/fields";
import type { Row } from "./rows";

function isEncrypted(item: unknown): boolean {
  return Boolean(fieldsOf(item).encrypted_content);
}

/** The API refuses an item that it knows by its id, if the reasoning before it is missing. So the id goes too. */
function inPlainText(item: Fields): Fields[] {
  if (item.type === "reasoning" || isEncrypted(item)) return [];
  const plain: Fields = { ...item, id: undefined };
  for (const key of ["content", "output"])
    if (Array.isArray(item[key])) plain[key] = listOf(item[key]).filter((part) => !isEncrypted(part));
  return [plain];
}

/** A compaction whose summary is encrypted is left out whole. The model then gets the rows that it stood for. */
export function withoutReasoning(row: Row): Row[] {
  const { type, payload } = row;
  if (type === "response_item") return inPlainText(payload).map((item) => ({ ...row, payload: item }));
  if (type !== "compacted" || !Array.isArray(payload.replacement_history)) return [row];
  const history = listOf(payload.replacement_history).map(fieldsOf);
  if (history.some((item) => item.type !== "reasoning" && isEncrypted(item))) return [];
  return [{ ...row, payload: { ...payload, replacement_history: history.flatMap(inPlainText) } }];
}
