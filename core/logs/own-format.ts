import * as z from "zod/mini";
import { isFields } from "../../git/base/schema";
import { entriesOf, frameOf } from "../agents/shared/logs/document";
import type { Importer, SourceTurn, Stretch } from "../agents/shared/logs/importer";
import { distinctIds } from "../agents/shared/logs/rows";
import { preview } from "../base/text";
import { conversationOf } from "../model/conversation";
import { DocumentItem, DocumentTurn, SessionDocument } from "../model/session-document";
import { type Item, NO_USAGE, OUTCOMES } from "../model/transcript";
import { importedPrompt } from "./title";

const UNFINISHED = /^(?:running|pending|queued|streaming|started|in.?progress)$/i;

/** Many serialisers write null for a field that is not set. */
function withoutNulls<Schema extends z.ZodMiniType>(schema: Schema) {
  const strip = (value: unknown) =>
    isFields(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;
  return z.pipe(z.transform(strip), schema);
}

const Time = z.optional(z.union([z.number(), z.iso.datetime({ offset: true })]));
/** The format leaves a call's shape open, and these are the usual names of its input. */
const Call = z.pipe(
  z.looseObject({ name: z.string() }),
  z.transform(({ name, input, args, arguments: named, parameters }) => ({
    name,
    input: input ?? args ?? named ?? parameters,
  })),
);
const Entry = z.extend(DocumentItem, {
  text: z._default(z.string(), ""),
  status: z._default(z.string(), "completed"),
  tool: z.optional(z.union([Call, z.string()])),
});
const Turn = z.extend(DocumentTurn, {
  at: Time,
  outcome: z.optional(z.union([z.enum(OUTCOMES), z.string().check(z.regex(UNFINISHED))])),
  items: z.array(withoutNulls(Entry)),
});
const Document = z.extend(
  z.pick(SessionDocument, { format: true, sessionId: true, directory: true, createdAt: true, sanitized: true }),
  {
    title: z.optional(z.string()),
    truncated: z.optional(z.unknown()),
    turns: z.array(z.unknown()),
  },
);

/** The other tool that writes this format calls success `ok`. */
function statusOf(status: string): string {
  if (status === "ok") return "completed";
  return UNFINISHED.test(status) ? "interrupted" : status;
}

function itemOf({ tool, status, ...item }: DocumentItem): Item {
  return {
    ...item,
    status: statusOf(status),
    tool: typeof tool === "string" ? { name: tool } : tool,
  };
}

function stretchOf(turn: z.infer<typeof Turn>): Stretch {
  const { at, endedAt, model, error, usage = NO_USAGE } = turn;
  const distinct = distinctIds();
  const items = turn.items.map((item) => itemOf({ ...item, itemId: distinct(item.itemId) }));
  const outcome = OUTCOMES.find((known) => known === turn.outcome) ?? "interrupted";
  const lostAttachments = items.flatMap(({ attachments }) => attachments ?? []).length;
  const subAgents = turn.subAgents?.map((log) => ({
    ...log,
    usage: log.usage ?? NO_USAGE,
    items: log.items.map(itemOf),
  }));
  return {
    conversation: { ...conversationOf(items), subAgents, model, error, usage, outcome },
    at,
    endedAt,
    lostAttachments,
  };
}

function highestSecret(value: unknown): number {
  const markers = JSON.stringify([value]).matchAll(/‹secret:(\d{1,6})›/g);
  return markers.reduce((highest, [, number]) => Math.max(highest, Number(number)), 0);
}

export const importer: Importer = {
  name: "mendcode",
  recognises: ({ format }) => typeof format === "string" && format.startsWith("mendcode-session@"),

  read(source) {
    const { sessionId, title, directory, createdAt, sanitized, truncated } = frameOf(source, withoutNulls(Document));
    const turns: SourceTurn[] = [];
    let secrets = highestSecret(title);
    let hasChanges = false;
    let isUntitled = false;
    for (const { entry, position, reread } of entriesOf(source, "turns", withoutNulls(Turn))) {
      const { turnId: key, agent = "import", label, rewound, changes } = entry;
      const turn = { key, line: position.line, agent, label, rewound, read: () => [stretchOf(reread())] };
      // A session without a title is exported with its first prompt as the title. Import it without a title again.
      if (turns.length === 0) isUntitled = title === preview(importedPrompt(turn, stretchOf(entry).conversation.items));
      turns.push(turn);
      secrets = Math.max(secrets, highestSecret(entry));
      hasChanges ||= Boolean(changes?.length);
    }
    return {
      // A sanitized copy must not pass for the session itself, which would then have nothing new.
      id: sanitized ? `${sessionId}:sanitized` : sessionId,
      title: isUntitled ? undefined : title,
      directory,
      startedAt: createdAt,
      secrets,
      turns,
      abandoned: [],
      otherRows: 0,
      forgetsAbandoned: true,
      mayLackOldest: truncated === true,
      mayBeAltered: true,
      notes: [
        ...(truncated === true ? ["The export is truncated: some content was cut or left out of it."] : []),
        ...(hasChanges
          ? ["Its diffs are not imported. `mendcode push` and `fetch` carry a session with its files."]
          : []),
      ],
    };
  },
};
