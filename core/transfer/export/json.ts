import type { SessionExport } from "./session";
import type { ExportedTurn } from "./turn";

/** The turn is written with a stand-in for each diff, and the diffs' pieces are then put in those places. */
function* turnJson(turn: ExportedTurn): Generator<string> {
  const standIn = crypto.randomUUID();
  const changes = turn.changes?.map((change) => ({ ...change, diff: change.diff && standIn }));
  const diffs = turn.changes?.flatMap(({ diff }) => (diff ? [diff] : [])) ?? [];
  const text = `\n${JSON.stringify({ ...turn, changes }, null, 2)}`.replaceAll("\n", "\n    ");
  for (const [at, part] of text.split(standIn).entries()) {
    yield part;
    for (const piece of diffs[at] ?? []) yield JSON.stringify(piece).slice(1, -1);
  }
}

/** One turn at a time. `truncated` comes last, since only then is it known. */
export function* jsonDocument(session: SessionExport): Generator<string> {
  yield `${JSON.stringify(session.header, null, 2).slice(0, -"\n}".length)},\n  "turns": [`;
  let separator = "";
  for (const turn of session.turns()) {
    yield separator;
    yield* turnJson(turn);
    separator = ",";
  }
  yield `${separator && "\n  "}],\n  "truncated": ${session.truncated}\n}\n`;
}

/** Where an export went. `file` is relative to the worktree if it lies inside. */
export type ExportDestination = { file: string } | { copied: true };

/** What `export` prints with `--json` when the export itself goes to a file or the clipboard. */
export type ExportedJson = ExportDestination & {
  session: string;
  format: string;
  bytes: number;
  /** How many were exported. Unset for a recording, which holds undone turns too. */
  turns?: number;
  truncated: boolean;
};
