/** Reading a source that is one JSON document, whose long list is never in memory at once. */
import type * as is from "../../../../git/base/schema";
import { invalid, malformed } from "./refusals";
import type { Position, Source } from "./source";

/**
 * The document's frame, checked: the document with its long lists (`turns`, `messages`) left empty. The source must
 * hold nothing after the document.
 */
export function frameOf<T>(source: Source, schema: is.Parser<T>): NonNullable<T> {
  const [row, further] = source.rows();
  if (!row) throw invalid(source.name, undefined, "the file is empty");
  const { data, error } = schema.safeParse(row.value);
  if (!data) throw malformed(source, row.position, error);
  if (further || !source.outline)
    throw invalid(source.name, further?.position.line, "more follows the end of the document");
  return data;
}

/** Each element of a long list, checked. `reread` parses the element again, so that it need not be kept. */
export function* entriesOf<T>(
  source: Source,
  list: string,
  schema: is.Parser<T>,
): Generator<{ entry: NonNullable<T>; position: Position; reread(): NonNullable<T> }> {
  for (const [index, position] of (source.outline?.lists.get(list) ?? []).entries()) {
    const reread = () => {
      const { data, error } = schema.safeParse(source.parse(position));
      if (!data) throw malformed(source, position, error, [list, index]);
      return data;
    };
    yield { entry: reread(), position, reread };
  }
}
