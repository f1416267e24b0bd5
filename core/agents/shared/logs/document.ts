/** Reading a source that is one JSON document, whose long list is never in memory at once. */
import type * as is from "../../../../git/base/schema";
import { invalid, malformed } from "./refusals";
import type { Position, Source } from "./source";

/** All but the long lists. The document has to be all that the source holds. */
export function frameOf<T>(source: Source, schema: is.Parser<T>): NonNullable<T> {
  const [row, further] = source.rows();
  if (!row) throw invalid(source.name, undefined, "the file is empty");
  const { data, error } = schema.safeParse(row.value);
  if (!data) throw malformed(source, row.position, error);
  if (further || !source.outline)
    throw invalid(source.name, further?.position.line, "more follows the end of the document");
  return data;
}

/** Each entry of a long list, checked, with a way to get it again. */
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
