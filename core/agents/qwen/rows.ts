/**
 * The rows of Qwen Code's log. They form a tree by `uuid` and `parentUuid`, as Claude Code's do, but their messages are
 * in the form of Gemini's API. Rows of the type `system` are bookkeeping, except for a compaction.
 */
import * as is from "../../../git/base/schema";
import { type Fields, fieldsOf } from "../shared/fields";
import { type SplitPrompt, splitAt, splitBlocks } from "../shared/typed-text";

function buildSchemas() {
  const text = is.optional(is.string());
  const any = is.optional(is.unknown());
  /** One of a message's `parts`. It has another name here, since the reader splits rows into parts of its own. */
  const block = is.looseObject({
    text,
    thought: is.optional(is.boolean()),
    functionCall: is.optional(is.looseObject({ id: text, name: text, args: any })),
    functionResponse: is.optional(is.looseObject({ id: text, name: text, response: any, parts: any })),
  });
  const message = is.looseObject({ role: text, parts: is.array(block) });
  const row = is.looseObject({
    uuid: is.nonEmpty(),
    parentUuid: is.nullish(is.string()),
    type: is.string(),
    subtype: text,
    model: text,
    message: is.optional(message),
    systemPayload: is.optional(is.looseObject({ compressedHistory: is.optional(is.array(message)) })),
  });
  return { block, row };
}

let schemas: ReturnType<typeof buildSchemas> | undefined;
type Schemas = NonNullable<typeof schemas>;
export type Row = is.Infer<Schemas["row"]>;
export type Block = is.Infer<Schemas["block"]>;

export function checkRow(value: unknown): ReturnType<Schemas["row"]["safeParse"]> {
  schemas ??= buildSchemas();
  return schemas.row.safeParse(value);
}

export function parseRow(value: unknown): Row | undefined {
  return checkRow(value).data;
}

/** A row of the type `user` with a subtype was typed during a turn, or is Qwen Code's own. */
export function isPrompt({ type, subtype }: Row): boolean {
  return type === "user" && subtype === undefined;
}

/** What a row of telemetry says of a request or a tool call. Empty for any other row. */
export function eventOf({ systemPayload }: Row): Fields {
  return fieldsOf(systemPayload?.uiEvent);
}

/** The prompt's id, if the event is of the main conversation. A sub-agent's has no such run of `#`. */
export function promptOfEvent({ prompt_id }: Fields): string | undefined {
  return typeof prompt_id === "string" && prompt_id.includes("########") ? prompt_id : undefined;
}

/** Qwen Code puts its reminders before what was typed, and the files that `@name` mentions after it. */
export function splitPrompt(text: string): SplitPrompt {
  const files = text.indexOf("\n--- Content from referenced files ---");
  const split = splitBlocks(files < 0 ? text : text.slice(0, files), /^<system-reminder>/);
  return files < 0 ? split : splitAt(text, split.before.length, files - split.after.length);
}
