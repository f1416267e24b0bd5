import type { Digest } from "../../model/digest";
import type { Item, Transcript } from "../../model/transcript";
import { SIGNATURES } from "../../secrets/redact";
import { MARKER, type Scrubber } from "./scrubber";

/** Keys whose values give stored JSON its shape or identity. They are never recorded text. */
const STRUCTURE = new Set([
  "type",
  "kind",
  "outcome",
  "status",
  "watch",
  "phase",
  "always",
  "cause",
  "keptTurns",
  "unfinished",
  "stashes",
  "popped",
  "made",
  "mark",
  "owner",
  "mode",
  "role",
  "ref",
  "worktree",
  "id",
  "call",
  "turns",
  "above",
  "turnId",
  "itemId",
  "session",
  "copy",
  "digest",
  "log",
  "commit",
  "base",
  "steps",
  "tip",
]);
const PREVIEWS = new Set(["preview", "firstPrompt", "title"]);

/** Replaces the text throughout stored JSON. A tool's input is all recorded text, its keys included. */
export function scrubJson<T>(scrubber: Scrubber, value: T, key = "", isInput = false): T {
  if (typeof value === "string")
    return (STRUCTURE.has(key) && !isInput ? value : scrubber.text(value, PREVIEWS.has(key))) as T;
  if (Array.isArray(value))
    return value.map((item) => scrubJson(scrubber, item, key, isInput)).filter((item) => item !== undefined) as T;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([name, item]) => [
    isInput ? scrubber.text(name) : name,
    scrubJson(scrubber, item, name, isInput || name === "input"),
  ]);
  const scrubbed = Object.fromEntries(entries);
  // A signature would not fit the changed text, so the block that it signs is dropped.
  const isSigned = !isInput && Object.keys(value).some((name) => SIGNATURES.has(name));
  return (isSigned && !Bun.deepEquals(scrubbed, value) ? undefined : scrubbed) as T;
}

/** A digest quotes commands with their output. Output can look like anything, so all from the first command on goes. */
export function blankDigest(scrubber: Scrubber, digest: Digest): Digest {
  const turns = digest.turns.map((turn) => {
    const at = turn.text.indexOf("\nRan (");
    return at >= 0 && scrubber.namesPath(turn.text.slice(at))
      ? { ...turn, text: `${turn.text.slice(0, at)}\n${MARKER}` }
      : turn;
  });
  return { ...digest, turns };
}

/** Blanks the tool calls that named a purged path, since they carry what was written to it or read from it. */
export class CallBlanker {
  /** A result can arrive in a later commit than its call. */
  private readonly blanked = new Set<string>();
  private readonly turns = new Set<string>();

  constructor(private readonly scrubber: Scrubber) {}

  transcript(transcript: Transcript): Transcript {
    const items = this.blank(transcript.turnId, transcript.items);
    if (items.some((item, position) => item !== transcript.items[position])) this.turns.add(transcript.turnId);
    // No native row holds a sub-agent's calls, so blanking one leaves the turn its rows.
    const subAgents = transcript.subAgents?.map((log) => ({ ...log, items: this.blank(log.id, log.items) }));
    return { ...transcript, items, ...(subAgents && { subAgents }) };
  }

  /** `owner` is the id of the turn or sub-agent within which the items' ids are unique. */
  private blank(owner: string, items: readonly Item[]): Item[] {
    return items.map((item) => {
      const { itemId, tool } = item;
      const key = `${owner} ${itemId}`;
      if (tool && this.scrubber.namesPath(tool.input)) this.blanked.add(key);
      if (!this.blanked.has(key) && !this.blanked.has(`${owner} ${item.subAgent?.call}`)) return item;
      const subAgent = item.subAgent?.result ? { ...item.subAgent, result: MARKER } : item.subAgent;
      return { ...item, text: MARKER, subAgent, tool: tool && { ...tool, input: MARKER }, attachments: undefined };
    });
  }

  /**
   * Whether all of a turn's native rows must go. We cannot blank one call in them, since each agent lays its rows out
   * differently. A resumed agent then gets the turn as a digest.
   */
  dropsRows(turnId: string, rows: readonly unknown[]): boolean {
    return this.turns.has(turnId) || this.scrubber.namesPath(rows);
  }
}
