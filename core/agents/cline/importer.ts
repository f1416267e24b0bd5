import { listIfPresent } from "../../../git/base/disk";
import * as is from "../../../git/base/schema";
import { basename, liesIn } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import { type Fields, fieldsOf, nonEmptyStringOf, stringOf } from "../shared/fields";
import { entriesOf, frameOf } from "../shared/logs/document";
import type { Importer } from "../shared/logs/importer";
import { logFiles } from "../shared/logs/log-files";
import type { Source } from "../shared/logs/source";
import { readBranch, type SourceValue } from "../shared/reader/branch";
import { LOG_ENDING, logOf, manifestOf, readDocument, sessionsFolder } from "./files";
import { reader } from "./reader";
import { checkRow, compactionBeside } from "./rows";

const Frame = is.object({
  sessionId: is.nonEmpty(),
  origin: is.optional(is.unknown()),
  messages: is.array(is.unknown()),
});

const isManifest = ({ session_id, workspace_root }: Fields) => session_id !== undefined && workspace_root !== undefined;

/** The messages, with the compaction in its place among them. */
function* valuesOf(source: Source, log: string | undefined): Generator<SourceValue> {
  const messages = () => entriesOf(source, "messages", { safeParse: checkRow });
  const rereads = new Map(log ? messages().map(({ entry, reread }) => [entry.id as unknown, reread]) : []);
  const compaction = log ? compactionBeside(log, (id) => rereads.get(id)?.()) : undefined;
  for (const { entry: value, position, reread } of messages()) {
    yield { value, position, reread };
    if (value.id === compaction?.after)
      yield { value: compaction.row, position, reread: () => structuredClone(compaction.row) };
  }
}

export const importer: Importer = {
  name: "cline",
  recognises: (row) => isManifest(row) || (row.sessionId !== undefined && "updated_at" in row && "messages" in row),

  read(source) {
    const [first] = source.rows();
    if (first && isManifest(first.value))
      throw new UserError(
        "invalid_input",
        `${source.name} describes a conversation of Cline's, and holds none of its messages.`,
        `Import the file ${basename(source.name, ".json")}${LOG_ENDING} beside it.`,
      );
    const { sessionId, origin } = frameOf(source, Frame);
    const log = source.path?.endsWith(LOG_ENDING) ? source.path : undefined;
    const { cwd, started_at: startedAt, metadata } = log ? readDocument(manifestOf(log)) : ({} as Fields);
    const parent = stringOf(fieldsOf(origin).parentThreadId);
    if (parent !== undefined) return { id: sessionId, turns: [], abandoned: [], otherRows: 0, subAgent: { parent } };
    return {
      ...readBranch(reader, source, { values: valuesOf(source, log) }),
      id: sessionId,
      title: nonEmptyStringOf(fieldsOf(metadata).title),
      directory: nonEmptyStringOf(cwd),
      startedAt,
    };
  },

  find({ root, env, limit }) {
    const isHere = (log: string) => liesIn(stringOf(readDocument(manifestOf(log)).cwd) ?? "", root);
    return logFiles(
      listIfPresent(sessionsFolder(env))
        .map((id) => logOf(id, env))
        .filter(isHere),
      limit,
    );
  },
};
