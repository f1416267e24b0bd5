import { attachmentOf, type DetachedFile } from "../shared/attachments";
import { fieldsOf, stringOf } from "../shared/fields";

function mapParts(row: unknown, change: (inlineData: unknown) => object | undefined): unknown {
  if (Array.isArray(row)) return row.map((item) => mapParts(item, change));
  if (typeof row !== "object" || row === null) return row;
  const changed = "inlineData" in row ? change(row.inlineData) : undefined;
  // A call's arguments are the model's own JSON, whatever their keys are called.
  const entries = () =>
    Object.entries(row).map(([key, value]) => [key, key === "args" ? value : mapParts(value, change)]);
  return changed ?? Object.fromEntries(entries());
}

export function detach(row: unknown): { row: unknown; files: DetachedFile[] } {
  const files = new Map<string, DetachedFile>();
  const detached = mapParts(row, (inlineData) => {
    const { mimeType, data } = fieldsOf(inlineData);
    if (typeof mimeType !== "string" || typeof data !== "string") return undefined;
    const file = attachmentOf(mimeType, data);
    files.set(file.name, file);
    return { inlineData: { mimeType, attachment: file.name } };
  });
  return { row: detached, files: [...files.values()] };
}

export function attach(row: unknown, read: (name: string) => Buffer | undefined): unknown {
  return mapParts(row, (inlineData) => {
    const name = stringOf(fieldsOf(inlineData).attachment);
    if (name === undefined) return undefined;
    const data = read(name)?.toString("base64");
    if (data === undefined) return { text: "[An attachment was left out.]" };
    return { inlineData: { mimeType: stringOf(fieldsOf(inlineData).mimeType), data } };
  });
}
