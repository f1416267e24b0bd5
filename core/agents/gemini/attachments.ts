import type { Attachment } from "../../model/attachment";

export interface Detached extends Attachment {
  mime: string;
}

function fieldOf(value: unknown, key: string): string | undefined {
  const field: unknown = typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  return typeof field === "string" ? field : undefined;
}

function mapParts(row: unknown, change: (inlineData: unknown) => object | undefined): unknown {
  if (Array.isArray(row)) return row.map((item) => mapParts(item, change));
  if (typeof row !== "object" || row === null) return row;
  const changed = "inlineData" in row ? change(row.inlineData) : undefined;
  // A call's arguments are the model's own JSON, whatever their keys are called.
  const entries = () =>
    Object.entries(row).map(([key, value]) => [key, key === "args" ? value : mapParts(value, change)]);
  return changed ?? Object.fromEntries(entries());
}

export function detach(row: unknown): { row: unknown; files: Detached[] } {
  const files = new Map<string, Detached>();
  const detached = mapParts(row, (inlineData) => {
    const [mime, data] = [fieldOf(inlineData, "mimeType"), fieldOf(inlineData, "data")];
    if (mime === undefined || data === undefined) return undefined;
    const content = Buffer.from(data, "base64");
    const extension = /\/([a-z0-9]{1,8})$/.exec(mime)?.[1] ?? "bin";
    const name = `${Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 16)}.${extension}`;
    files.set(name, { name, content, mime });
    return { inlineData: { mimeType: mime, attachment: name } };
  });
  return { row: detached, files: [...files.values()] };
}

export function attach(row: unknown, read: (name: string) => Buffer | undefined): unknown {
  return mapParts(row, (inlineData) => {
    const name = fieldOf(inlineData, "attachment");
    if (name === undefined) return undefined;
    const data = read(name)?.toString("base64");
    if (data === undefined) return { text: "[An attachment was left out.]" };
    return { inlineData: { mimeType: fieldOf(inlineData, "mimeType"), data } };
  });
}
