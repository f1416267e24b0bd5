/** How a message is stored. */
import { drop } from "../shared/reader/parts";
import type { RowFile } from "../shared/reader/reader";
import { type Block, isForTheScreen, type Message } from "./messages";

const STORED_URL = "attachment:";
/**
 * Blocks that are not stored. They name snapshots in opencode's own store, and files by absolute path, which opencode's
 * undo would write to.
 */
const BOOKKEEPING = new Set(["patch", "snapshot", "step-finish", "retry"]);

/** The files among `blocks` whose content is in a `data:` URL, or was when they were stored. */
export function filesIn(blocks: Pick<Block, "mime" | "url">[]): RowFile[] {
  return blocks.flatMap((block): RowFile[] => {
    const { url = "", mime = "" } = block;
    const setUrl = (url: string) => Object.assign(block, { url });
    const start = /^data:[^,]*;base64,/.exec(url)?.[0];
    if (start) return [{ mime, base64: url.slice(start.length), detach: (name) => setUrl(STORED_URL + name) }];
    if (!url.startsWith(STORED_URL)) return [];
    const attach = (base64: string | undefined) =>
      base64 === undefined ? drop(blocks, block) : setUrl(`data:${mime};base64,${base64}`);
    return [{ name: url.slice(STORED_URL.length), attach }];
  });
}

function storedBlock(block: Block): Block {
  const { state, metadata } = block;
  // The metadata holds the provider's signature. Stored under the name `signature`, redaction keeps it whole, or drops
  // the block if the signed text has to change.
  if (block.type === "reasoning" && metadata)
    return { ...block, metadata: undefined, signature: JSON.stringify(metadata) };
  if (!state) return { ...block, snapshot: undefined };
  // The other details of a result repeat whole files, and the model never sees them.
  const { output, exit, interrupted } = state.metadata ?? {};
  return { ...block, state: { ...state, metadata: { output, exit, interrupted } } };
}

/** Undefined for a message that the model never sees. Our briefing is left out, since a resume gets a fresh one. */
export function toRow({ info, parts }: Message): Message | undefined {
  const kept = parts.filter(
    (block) => !BOOKKEEPING.has(block.type) && !isForTheScreen(block) && block.metadata?.mendcode !== "context",
  );
  if (info.role === "user" && kept.length === 0) return undefined;
  // A prompt's `summary` holds the turn's diffs. A failure's other fields hold the provider's headers.
  const summary = info.role === "user" ? undefined : info.summary;
  const error = info.error && { ...info.error, data: { ...info.error.data, responseHeaders: undefined } };
  return { info: { ...info, summary, error, system: undefined }, parts: kept.map(storedBlock) };
}

/** Puts the signatures of a stored message back where opencode has them. */
export function fromRow({ info, parts }: Message): Message {
  const restored = parts.map(({ signature, ...block }) =>
    typeof signature === "string" ? { ...block, metadata: JSON.parse(signature) } : block,
  );
  return { info, parts: restored };
}
