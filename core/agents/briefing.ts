/** What a model is told along with a prompt, so that it knows how things stand. */
import { quotePath } from "../../git/quote-path";
import type { Config } from "../config/schema";
import { nameUpToFive } from "../errors";
import { digestOf, digestsText } from "../family/digest";
import { forkOfWorktree } from "../family/fork-worktree";
import { changedPaths } from "../history/diff";
import { type Digest, quoted } from "../model/digest";
import { liveTurns, type TurnRecord } from "../model/state";
import { preview } from "../model/transcript";
import type { Journal } from "../store/journal";
import type { Memory } from "./memory";

const LISTED_TURNS = 10;

function takenBackNote({ repository, head }: Journal, turns: readonly TurnRecord[]): string {
  const keptFiles = new Set(head.redo.flatMap((group) => (group.keepFiles ? group.turns : [])));
  const lines = turns.slice(-LISTED_TURNS).map((turn) => {
    const paths = nameUpToFive(changedPaths(repository.objects, turn).map((path) => preview(quotePath(path), 80)));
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

/** Inherited tool calls name the parent's checkout by absolute paths, and a model that reused them would write there. */
function movedNote(journal: Journal): string | undefined {
  const { id, head, repository } = journal;
  if (!head.parent) return undefined;
  const answered = liveTurns(journal).find(({ outcome }) => outcome !== "failed");
  if (!answered || answered.number > head.parent.atTurn || forkOfWorktree(repository.location)?.session !== id)
    return undefined;
  const purpose =
    "This conversation goes on in a new checkout. Paths in earlier turns lead to another one: leave that alone, and work in:";
  return ["<mendcode-fork>", purpose, quoted(quotePath(repository.root)), "</mendcode-fork>"].join("\n");
}

/** A merge whose own digest is waiting needs no second mention. */
export function missedDigest(journal: Journal, missed: readonly TurnRecord[], config: Config): Digest | undefined {
  const turns = missed.filter(({ number }) => !journal.head.digests?.some(({ turn }) => turn === number));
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
  { takenBack, missed }: Memory,
  config: Config,
  room: number,
): string | undefined {
  const note = [movedNote(journal), takenBack.length > 0 && takenBackNote(journal, takenBack)]
    .filter(Boolean)
    .join("\n");
  const digests = [missedDigest(journal, missed, config) ?? [], journal.head.digests ?? []].flat();
  return [note, digestsText(digests, config, room - note.length - 1)].filter(Boolean).join("\n") || undefined;
}
