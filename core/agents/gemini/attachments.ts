import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import type { RowFile } from "../shared/reader/reader";

function fileIn(part: Fields): RowFile[] {
  const { mimeType, data, attachment: name } = fieldsOf(part.inlineData);
  const become = (content: Fields) => Object.assign(part, { inlineData: { mimeType: stringOf(mimeType), ...content } });
  if (typeof mimeType === "string" && typeof data === "string")
    return [{ mime: mimeType, base64: data, detach: (attachment) => become({ attachment }) }];
  const attach = (data: string | undefined) =>
    data === undefined
      ? Object.assign(part, { inlineData: undefined, text: "[An attachment was left out.]" })
      : become({ data });
  return typeof name === "string" ? [{ name, attach }] : [];
}

/** The files at any depth. A call's arguments are the model's own JSON, whatever their keys are called. */
export function filesIn(value: unknown): RowFile[] {
  if (typeof value !== "object" || value === null) return [];
  if ("inlineData" in value) return fileIn(value);
  return Object.entries(value).flatMap(([key, inner]) => (key === "args" ? [] : filesIn(inner)));
}
