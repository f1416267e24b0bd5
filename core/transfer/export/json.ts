import type { SessionExport } from "./session";

/** One turn at a time. `truncated` comes last, since only then is it known. */
export function* jsonDocument(session: SessionExport): Generator<string> {
  yield `${JSON.stringify(session.header, null, 2).slice(0, -"\n}".length)},\n  "turns": [`;
  let separator = "";
  for (const turn of session.turns()) {
    yield `${separator}\n${JSON.stringify(turn, null, 2)}`.replaceAll("\n", "\n    ");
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
  /** The live turns. Unset for a recording, which holds undone turns too. */
  turns?: number;
  truncated: boolean;
};
