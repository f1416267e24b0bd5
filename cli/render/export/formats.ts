import type { Caps } from "../../../core/transfer/export/cut";
import { jsonDocument } from "../../../core/transfer/export/json";
import type { SessionExport } from "../../../core/transfer/export/session";
import { inert } from "../../terminal/ui";

export type DocumentFormat = "json" | "markdown" | "html";

interface Format {
  /** Absent where nothing is cut. */
  caps?: Caps;
  load(): Promise<(session: SessionExport) => Iterable<string>>;
}

export const DOCUMENT_FORMATS: Record<DocumentFormat, Format> = {
  json: { load: async () => jsonDocument },
  markdown: {
    caps: { tool: { lines: 40, characters: 4000 }, diff: { lines: 300, characters: 30_000 } },
    load: async () => (await import("./markdown")).markdownDocument,
  },
  html: {
    caps: { diff: { lines: 2000, characters: 200_000 } },
    async load() {
      await (await import("../highlight/diff")).loadHighlighter();
      return (await import("./html")).htmlDocument;
    },
  },
};

/** No export can drive a terminal or reorder what its reader sees. In JSON the escapes stand for the same text. */
export function* harmless(chunks: Iterable<string>): Generator<string> {
  let carried = "";
  for (const chunk of chunks) {
    // A carriage return is judged with what follows it.
    const text = carried + chunk;
    carried = text.endsWith("\r") ? "\r" : "";
    yield inert(text.slice(0, text.length - carried.length));
  }
  yield inert(carried);
}
