import type { DocumentChange, DocumentTurn } from "../../model/session-document";

export interface ExportedChange extends Omit<DocumentChange, "diff"> {
  /** In pieces that may stop within a line, so that a large diff is never held whole. It can be read again. */
  diff?: Iterable<string>;
}

/** A turn on its way into a document. */
export interface ExportedTurn extends Omit<DocumentTurn, "changes"> {
  changes?: ExportedChange[];
  /** Only a range can bring an undone turn into an export. */
  undone?: true;
}
