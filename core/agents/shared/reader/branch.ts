/** For `import`: outlines a whole log. Its conversation is the branch that leads to its last row. */
import type { Fields } from "../fields";
import type { SourceLog, SourceTurn, Stretch } from "../logs/importer";
import { invalid } from "../logs/refusals";
import { type RowRef, stretchesOf } from "../logs/rows";
import type { Position, Source } from "../logs/source";
import { readRows } from "./conversation";
import { parseAll } from "./open-row";
import { startsTurn } from "./parts";
import type { LogReader, Part } from "./reader";

export type LogFacts = Partial<Pick<SourceLog, "id" | "title" | "directory" | "startedAt">>;

/** `reread` parses the value again, so that it need not be kept. */
export interface SourceValue {
  value: Fields;
  position: Position;
  reread(): unknown;
}

export interface BranchOptions {
  /** By default, the source's JSON Lines. */
  values?: Iterable<SourceValue>;
  /** What a value says of the whole log. The last title counts, and the first of all else. */
  factsIn?(value: Fields): LogFacts | undefined;
  /** Why the log has to be refused for this value, such as a message with a field of the wrong type. */
  faultIn?(value: Fields): string | undefined;
  /** Whether it is a message of a kind that we do not know. It is stored for a resume, but reported as skipped. */
  isUnknown?(value: Fields): boolean;
}

/** What is kept of a row until its turn is read. */
interface BranchRow extends RowRef {
  id: string;
  parent: BranchRow | undefined;
  starts?: { isPrompt: boolean; promptId: string | undefined };
  reread(): unknown;
}

export function* linesOf(source: Source): Generator<SourceValue> {
  for (const { value, position } of source.rows()) yield { value, position, reread: () => source.reread(position) };
}

const isOfReply = ({ kind }: Part) => kind === "reply" || kind === "reasoning" || kind === "call";

function* read<Row>(
  reader: LogReader<Row>,
  source: Source,
  refs: readonly BranchRow[],
  key: string,
): Generator<Stretch> {
  for (const stretch of stretchesOf(refs)) {
    const values = stretch.map(({ reread }) => reread());
    const rows = parseAll(reader, values);
    const prompt = rows.find((row) => reader.idOf(row) === key);
    const reply = rows.findLast((row) => reader.partsOf(row).some(isOfReply));
    yield {
      conversation: { ...readRows(reader, rows), readSubAgents: reader.subAgentsOf?.(source.path) },
      at: prompt && reader.timeOf(prompt),
      endedAt: reply && reader.timeOf(reply),
    };
  }
}

/** A turn starts at its prompt, or at a `turn_start` before that. The first turn also takes all rows before it. */
function turnsOf<Row>(reader: LogReader<Row>, source: Source, branch: readonly BranchRow[]): SourceTurn[] {
  const starts: { from: number; prompt: BranchRow; promptId?: string }[] = [];
  let mark: number | undefined;
  for (const [index, row] of branch.entries()) {
    if (!row.starts) continue;
    if (!row.starts.isPrompt) {
      mark = index;
      continue;
    }
    const from = mark ?? index;
    starts.push({ from: starts.length === 0 ? 0 : from, prompt: row, promptId: branch[from]?.starts?.promptId });
    mark = undefined;
  }
  return starts.map(({ from, prompt: { id: key, line }, promptId }, index) => ({
    key,
    line,
    promptId,
    read: () => read(reader, source, branch.slice(from, starts[index + 1]?.from), key),
  }));
}

export function readBranch<Row>(reader: LogReader<Row>, source: Source, options: BranchOptions = {}): SourceLog {
  const rows = new Map<string, BranchRow>();
  const waitingCalls = new Set<string>();
  const facts: LogFacts = {};
  let last: BranchRow | undefined;
  let otherRows = 0;
  let duplicateRows = 0;
  for (const { value, position, reread } of options.values ?? linesOf(source)) {
    const fault = options.faultIn?.(value);
    if (fault) throw invalid(source.name, position.line, fault);
    const said = options.factsIn?.(value);
    facts.id ??= said?.id;
    facts.directory ??= said?.directory;
    facts.startedAt ??= said?.startedAt;
    facts.title = said?.title ?? facts.title;
    const row = reader.parse(value);
    if (row === undefined) {
      if (!said) otherRows++;
      continue;
    }
    const id = reader.idOf(row);
    if (rows.has(id)) {
      duplicateRows++;
      continue;
    }
    const parts = reader.partsOf(row);
    const isBookkeeping = parts.length === 0 && !said && reader.stored(row) === undefined;
    if (isBookkeeping || options.isUnknown?.(value)) otherRows++;
    const start = parts.find(startsTurn);
    if (start) waitingCalls.clear();
    const parent = reader.parentOf?.(row);
    last = {
      ...position,
      id,
      parent: parent === null ? undefined : (rows.get(parent ?? "") ?? last),
      starts: start && { isPrompt: start.kind === "prompt", promptId: start.promptId },
      canStartStretch: waitingCalls.size === 0 && parts.some(isOfReply),
      reread,
    };
    rows.set(id, last);
    for (const part of parts) {
      if (part.kind === "call") waitingCalls.add(part.id);
      if (part.kind === "result") waitingCalls.delete(part.id);
    }
  }
  const branch = new Set<BranchRow>();
  for (let row = last; row; row = row.parent) branch.add(row);
  const turns = turnsOf(reader, source, [...branch].reverse());
  const abandoned = [...rows.values()].filter((row) => row.starts?.isPrompt && !branch.has(row)).map(({ id }) => id);
  return { ...facts, id: facts.id ?? turns[0]?.key ?? "", turns, abandoned, otherRows, duplicateRows };
}
