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
