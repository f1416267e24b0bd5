import { attachmentOf, type DetachedFile } from "../shared/attachments";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";

function mapImages(value: unknown, change: (block: Fields, url: string) => Fields): unknown {
  if (Array.isArray(value)) return value.map((inner) => mapImages(inner, change));
  if (typeof value !== "object" || value === null) return value;
  const url = stringOf(fieldsOf(value).image_url);
  if (url !== undefined) return change(fieldsOf(value), url);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapImages(inner, change)]));
}

export function detachImages(payload: Fields, found: (image: DetachedFile) => void): Fields {
  const detach = (block: Fields, url: string) => {
    const [prefix, mime] = /^data:([\w.+-]+\/[\w.+-]+);base64,/.exec(url) ?? [];
    if (!prefix || !mime) return block;
    const image = attachmentOf(mime, url.slice(prefix.length));
    found(image);
    return { ...block, image_url: `attachment:${mime};${image.name}` };
  };
  return fieldsOf(mapImages(payload, detach));
}

export function attachImages(payload: Fields, read: (name: string) => Buffer | undefined): Fields {
  const attach = (block: Fields, url: string) => {
    const [, mime, name] = /^attachment:(.+);(.+)$/.exec(url) ?? [];
    if (!name) return block;
    const content = read(name);
    if (content) return { ...block, image_url: `data:${mime};base64,${content.toString("base64")}` };
    return { type: block.type === "input_image" ? "input_text" : "text", text: "[An image that was not kept]" };
  };
  return fieldsOf(mapImages(payload, attach));
}
