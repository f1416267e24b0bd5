/** What a model is told along with a prompt, so that it knows how things stand. */

import { quotePath } from "../../git/base/quote-path";
import { touchesContent } from "../../git/snapshot/compare";
import { nameUpToFive } from "../base/errors";
import { preview } from "../base/text";
import { ownChanges } from "../changes/turn-changes";
import type { Config } from "../config/schema";
import { CHARACTERS_PER_TOKEN, type Digest, fitDigestWithin, quoted } from "../model/digest";
import { liveTurns, type TurnRecord } from "../model/state";
import { hasMarker, MARKER_EXPLANATION } from "../secrets/markers";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import type { Workspace } from "../store/workspace";
import { digestOf, digestsText } from "./digest";
import type { Memory } from "./memory";

const LISTED_TURNS = 10;
export const MARKER_NOTE = `<mendcode-redaction>\n${MARKER_EXPLANATION}\n</mendcode-redaction>`;

function takenBackNote({ repository, state }: Journal, turns: readonly TurnRecord[]): string {
  const keptFiles = new Set(state.redo.flatMap((group) => (group.keepFiles ? group.turns : [])));
  const lines = turns.slice(-LISTED_TURNS).map((turn) => {
    const own = new Set(
      ownChanges(repository.objects, turn)
        .changes.filter(touchesContent)
        .map(({ path }) => path),
    );
    const paths = nameUpToFive([...own].map((path) => preview(quotePath(path), 80)));
    const what = turn.undone
      ? "was taken back"
      : `stays, but its changes from tool call ${turn.part} on were taken back`;
    const files = !paths
      ? "It changed no files."
      : keptFiles.has(turn.number)
        ? `Its changes stay in: ${paths}`
        : `Files put back: ${paths}`;
    return quoted(`Turn ${turn.number} ("${preview(turn.preview, 60)}") ${what}. ${files}`);
  });
  const more = turns.length > LISTED_TURNS ? [`So were ${turns.length - LISTED_TURNS} turns before those.`] : [];
  const purpose =
    "The user has undone part of this conversation. Disregard those turns, and read their files again before relying on them.";
  return ["<mendcode-undo>", purpose, ...lines, ...more, "</mendcode-undo>"].join("\n");
}

/** Inherited tool calls name the parent's worktree by absolute paths, and a model that reused them would write there. */
function movedNote(journal: Journal): string | undefined {
  const { id, state, repository } = journal;
  if (!state.parent) return undefined;
  const answered = liveTurns(journal).find(({ outcome }) => outcome !== "failed");
  if (!answered || answered.number > state.parent.atTurn || forkOfWorktree(repository.location)?.session !== id)
    return undefined;
  const purpose =
    "This conversation goes on in a new checkout. Paths in earlier turns lead to another one: leave that alone, and work in:";
  return ["<mendcode-fork>", purpose, quoted(quotePath(repository.root)), "</mendcode-fork>"].join("\n");
}

/** A merge whose own digest is waiting needs no second mention. */
export function missedDigest(journal: Journal, missed: readonly TurnRecord[], config: Config): Digest | undefined {
  const turns = missed.filter(({ number }) => !journal.state.digests?.some(({ turn }) => turn === number));
  return digestOf(
    journal,
    turns,
    "These turns of this session happened outside this conversation. Carry on from them.",
    config,
  );
}

/** `room` is how much the agent passes on to its model. */
export function briefing(
  journal: Journal,
  { takenBack, missed, hasMarkers }: Memory,
  config: Config,
  room: number,
): string | undefined {
  const digests = [missedDigest(journal, missed, config) ?? [], journal.state.digests ?? []].flat();
  const showsMarkers = hasMarkers || hasMarker(JSON.stringify(digests));
  const note = [
    movedNote(journal),
    takenBack.length > 0 && takenBackNote(journal, takenBack),
    showsMarkers && MARKER_NOTE,
  ]
    .filter(Boolean)
    .join("\n");
  return [note, digestsText(digests, config, room - note.length - 1)].filter(Boolean).join("\n") || undefined;
}

/** What a digest of the missed turns will hold. */
export interface Handover {
  turns: number;
  omitted: number;
  tokens: number;
}

export function handoverOf(
  { config }: Workspace,
  journal: Journal,
  missed: readonly TurnRecord[],
  room?: number,
): Handover {
  const digest = missedDigest(journal, missed, config);
  if (!digest) return { turns: 0, omitted: missed.length, tokens: 0 };
  const { text, omitted } = fitDigestWithin(digest, config.handoffTokenCap * CHARACTERS_PER_TOKEN, room);
  return { turns: missed.length - omitted, omitted, tokens: Math.ceil(text.length / CHARACTERS_PER_TOKEN) };
}
