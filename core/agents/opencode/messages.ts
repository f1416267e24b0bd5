/** opencode's messages, as its events and `opencode export` give them. Fields that are not named here are kept. */
import * as z from "zod/mini";

function buildSchemas() {
  const text = z.optional(z.string());
  const flag = z.optional(z.boolean());
  const count = z.nullish(z.number());
  const metadata = z.optional(z.record(z.string(), z.unknown()));
  const file = { id: z.string(), type: z.string(), mime: text, url: text };
  const error = z.looseObject({ name: z.string(), data: z.optional(z.looseObject({ message: text })) });
  const state = z.looseObject({
    status: z.string(),
    input: metadata,
    output: text,
    error: text,
    metadata,
    attachments: z.optional(z.array(z.looseObject(file))),
  });
  const part = z.looseObject({
    ...file,
    text,
    synthetic: flag,
    ignored: flag,
    metadata,
    tool: text,
    callID: text,
    state: z.optional(state),
  });
  const cache = z.optional(z.looseObject({ read: count, write: count }));
  const info = z.looseObject({
    id: z.string(),
    role: z.string(),
    parentID: text,
    modelID: text,
    finish: text,
    path: z.optional(z.object({ cwd: z.string(), root: z.string() })),
    tokens: z.optional(z.looseObject({ input: count, output: count, reasoning: count, cache })),
    error: z.optional(error),
  });
  return { error, part, message: z.object({ info, parts: z.array(part) }) };
}

let built: ReturnType<typeof buildSchemas> | undefined;

export function schemas() {
  built ??= buildSchemas();
  return built;
}

export type Message = z.infer<ReturnType<typeof buildSchemas>["message"]>;
export type Part = Message["parts"][number];
export type Failure = NonNullable<Message["info"]["error"]>;

/**
 * Ids are unique across all of opencode's sessions, so a rebuilt conversation needs new ones. It keeps their stem:
 * the time, by which they sort, and the first four random characters. A prompt is known by its stem.
 */
export function stemOf(id: string): string {
  return /^[a-z]{3}_[0-9a-f]{12}\w{4}(?=\w{10}$)/.exec(id)?.[0] ?? id;
}

/** What the user typed, or the task that their command gives to a sub-agent. */
export function typedText(parts: readonly Part[], isHeadless: boolean): string {
  const typed = parts
    .filter(({ type, synthetic, ignored }) => (type === "text" || type === "subtask") && !synthetic && !ignored)
    .map(({ text, prompt }) => text ?? (typeof prompt === "string" ? prompt : ""))
    .join("\n");
  // `opencode run` puts quotes around an argument that holds a space.
  const quoted = isHeadless ? /^"((?:[^"]|(?<=\\)")*)"$/.exec(typed)?.[1] : undefined;
  return quoted?.includes(" ") ? quoted.replaceAll('\\"', '"') : typed;
}

export function isCompaction({ info, parts }: Message): boolean {
  return (
    info.summary === true ||
    parts.some(({ type, metadata }) => type === "compaction" || metadata?.compaction_continue === true)
  );
}

/** A message that was stored again, once it had ended, stands for its earlier copy. */
export function storedMessages(rows: readonly unknown[]): Message[] {
  const messages = rows.flatMap((row) => schemas().message.safeParse(row).data ?? []);
  return [...new Map(messages.map((message) => [message.info.id, message])).values()];
}
