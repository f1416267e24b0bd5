import * as z from "zod/mini";
import { type Item, NO_USAGE, Outcome } from "../../model/transcript";
import { conversationOf } from "../../record/conversation";
import { DocumentItem, DocumentTurn, SessionDocument } from "../session-document";
import type { Importer, SourceTurn } from "./importer";
import { documentOf } from "./rows";
import { isFields } from "./source";

const UNFINISHED = /^(?:running|pending|queued|streaming|started|in.?progress)$/i;

/** Many serialisers write null for a field that is not set. */
function withoutNulls<Schema extends z.ZodMiniType>(schema: Schema) {
  const strip = (value: unknown) =>
    isFields(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;
  return z.pipe(z.transform(strip), schema);
}

const Time = z.optional(z.union([z.number(), z.iso.datetime({ offset: true })]));
const Entry = z.extend(DocumentItem, { text: z._default(z.string(), ""), status: z._default(z.string(), "completed") });
const Turn = z.extend(DocumentTurn, {
  at: Time,
  outcome: z.optional(z.union([Outcome, z.string().check(z.regex(UNFINISHED))])),
  items: z.array(withoutNulls(Entry)),
});
const Document = z.extend(
  z.pick(SessionDocument, { format: true, sessionId: true, directory: true, createdAt: true, sanitized: true }),
  {
    title: z.optional(z.string()),
    turns: z.array(withoutNulls(Turn)),
  },
);

function itemOf({ tool, status, ...item }: z.infer<typeof Entry>): Item {
  return {
    ...item,
    status: UNFINISHED.test(status) ? "interrupted" : status,
    tool: typeof tool === "string" ? { name: tool } : tool,
  };
}

function turnOf(turn: z.infer<typeof Turn>): SourceTurn {
  const { turnId: key, agent = "import", label, at, endedAt, model, error, usage = NO_USAGE } = turn;
  const items = turn.items.map(itemOf);
  const outcome = Outcome.safeParse(turn.outcome).data ?? "interrupted";
  const conversation = { ...conversationOf(items), model, error, usage, outcome };
  const lostAttachments = items.flatMap(({ attachments }) => attachments ?? []).length;
  return { key, agent, label, read: () => [{ conversation, at, endedAt, lostAttachments }] };
}

export const importer: Importer = {
  name: "mendcode",
  recognises: ({ format }) => typeof format === "string" && format.startsWith("mendcode-session@"),

  read(source) {
    const { sessionId, title, directory, createdAt, sanitized, turns } = documentOf(source, withoutNulls(Document));
    const markers = JSON.stringify([title, turns]).matchAll(/‹secret:(\d{1,6})›/g);
    const secrets = markers.reduce((highest, [, number]) => Math.max(highest, Number(number)), 0);
    // A sanitized copy must not pass for the session itself, which would then have nothing new.
    const id = sanitized ? `${sessionId}:sanitized` : sessionId;
    const facts = { id, title, directory, startedAt: createdAt, secrets };
    return { ...facts, turns: turns.map(turnOf), abandoned: [], otherRows: 0 };
  },
};
