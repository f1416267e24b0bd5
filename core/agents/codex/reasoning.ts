/** Reasoning is encrypted for one organisation. Any other gets a 400 for each request that holds it. */
import { type Fields, fieldsOf, listOf } from "../shared/fields";
import type { Part } from "../shared/reader/reader";
import type { Row } from "./rows";

function isEncrypted(item: unknown): boolean {
  return Boolean(fieldsOf(item).encrypted_content);
}

/** The API refuses an item that it knows by its id, if the reasoning before it is missing. So the id goes too. */
function inPlainText(item: Fields): Fields {
  const plain: Fields = { ...item, id: undefined };
  for (const key of ["content", "output"])
    if (Array.isArray(item[key])) plain[key] = listOf(item[key]).filter((part) => !isEncrypted(part));
  return plain;
}

/** A compaction whose summary is encrypted is left out whole. The model then gets the rows that it stood for. */
export function signatureOf({ type, payload }: Row): Part {
  const items = type === "compacted" ? listOf(payload.replacement_history).map(fieldsOf) : [payload];
  const others = items.filter((item) => item.type !== "reasoning");
  const remove = () => {
    if (type !== "compacted") Object.assign(payload, inPlainText(payload));
    else if (items.length > 0) payload.replacement_history = others.map(inPlainText);
  };
  return { kind: "signature", remove: others.some(isEncrypted) ? undefined : remove };
}
