import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import type { RowFile } from "../shared/reader/reader";

function imageIn(block: Fields, url: string): RowFile[] {
  const [prefix, mime] = /^data:([\w.+-]+\/[\w.+-]+);base64,/.exec(url) ?? [];
  if (prefix && mime) {
    const detach = (name: string) => Object.assign(block, { image_url: `attachment:${mime};${name}` });
    return [{ mime, base64: url.slice(prefix.length), detach }];
  }
  const [, storedMime, name] = /^attachment:(.+);(.+)$/.exec(url) ?? [];
  const attach = (base64: string | undefined) => {
    if (base64 !== undefined) return Object.assign(block, { image_url: `data:${storedMime};base64,${base64}` });
    const type = block.type === "input_image" ? "input_text" : "text";
    for (const key of Object.keys(block)) delete block[key];
    return Object.assign(block, { type, text: "[An image that was not kept]" });
  };
  return name ? [{ name, attach }] : [];
}

/** The images at any depth of a payload. */
export function imagesIn(value: unknown): RowFile[] {
  if (typeof value !== "object" || value === null) return [];
  const url = stringOf(fieldsOf(value).image_url);
  return url === undefined ? Object.values(value).flatMap(imagesIn) : imageIn(fieldsOf(value), url);
}
