/** The text that stands for a secret. */

export const SECRET_MARKER = "‹secret›";

const MARKER_START = "‹secret";
const MARKER = /‹secret(?::\d+)?›/g;

/** For a model that is shown recorded text. */
export const MARKER_EXPLANATION =
  "‹secret:N› is a placeholder for a credential that was redacted from the record. The files hold the real values. " +
  "Never write a placeholder into a file or a command: read the file again first.";

export function hasMarker(text: string): boolean {
  return text.includes(MARKER_START) && text.search(MARKER) >= 0;
}

export function countMarkers(content: Buffer | undefined): number {
  return content?.includes(MARKER_START) ? (content.toString().match(MARKER)?.length ?? 0) : 0;
}

/** Makes recorded text comparable with text that was redacted without numbers. */
export function withoutNumbers(text: string): string {
  return text.replace(MARKER, SECRET_MARKER);
}
