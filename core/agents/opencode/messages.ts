/** opencode's messages, as its events and `opencode export` give them. Fields that are not named here are kept. */
import * as is from "../../../git/base/schema";

function buildSchemas() {
  const text = is.optional(is.string());
  const flag = is.optional(is.boolean());
  const count = is.nullish(is.number());
  const metadata = is.optional(is.record(is.unknown()));
  const file = { id: is.string(), type: is.string(), mime: text, url: text };
  const error = is.looseObject({ name: is.string(), data: is.optional(is.looseObject({ message: text })) });
  const state = is.looseObject({
    status: is.string(),
    input: metadata,
    output: text,
    error: text,
    metadata,
    attachments: is.optional(is.array(is.looseObject(file))),
  });
  const part = is.looseObject({
    ...file,
    text,
    synthetic: flag,
    ignored: flag,
    metadata,
    tool: text,
    callID: text,
    state: is.optional(state),
  });
  const cache = is.optional(is.looseObject({ read: count, write: count }));
  const info = is.looseObject({
    id: is.string(),
    role: is.string(),
    parentID: text,
    modelID: text,
    finish: text,
    path: is.optional(is.object({ cwd: is.string(), root: is.string() })),
    tokens: is.optional(is.looseObject({ input: count, output: count, reasoning: count, cache })),
    error: is.optional(error),
  });
  return { error, part, message: is.object({ info, parts: is.array(part) }) };
}

let built: ReturnType<typeof buildSchemas> | undefined;

export function schemas(): ReturnType<typeof buildSchemas> {
  built ??= buildSchemas();
  return built;
}

export type Message = is.Infer<ReturnType<typeof buildSchemas>["message"]>;
/** opencode calls it a part. Here that word is taken by what a reader makes of a message. */
export type Block = Message["parts"][number];
export type ToolState = NonNullable<Block["state"]>;
export type Failure = NonNullable<Message["info"]["error"]>;

/**
 * Ids are unique across all of opencode's sessions, so a rebuilt conversation needs new ones. It keeps their stem:
 * the time, by which they sort, and the first four random characters. A prompt is known by its stem.
 */
export function stemOf(id: string): string {
  return /^[a-z]{3}_[0-9a-f]{12}\w{4}(?=\w{10}$)/.exec(id)?.[0] ?? id;
}

/** What the user typed, or the task that their command gives to a sub-agent. */
export function typedText(parts: readonly Block[], isHeadless: boolean): string {
  const typed = parts
    .filter(({ type, synthetic, ignored }) => (type === "text" || type === "subtask") && !synthetic && !ignored)
    .map(({ text, prompt }) => text ?? (typeof prompt === "string" ? prompt : ""))
    .join("\n");
  // `opencode run` puts quotes around an argument that holds a space.
  const quoted = isHeadless ? /^"((?:[^"]|(?<=\\)")*)"$/.exec(typed)?.[1] : undefined;
  return quoted?.includes(" ") ? quoted.replaceAll('\\"', '"') : typed;
}

/** Text that only the screen shows, such as Kilo's "Initializing snapshot…". The model neither wrote it nor gets it. */
export function isForTheScreen({ ignored, metadata }: Block): boolean {
  return ignored === true || metadata?.["kilocode.lifecycle"] === "transient";
}
