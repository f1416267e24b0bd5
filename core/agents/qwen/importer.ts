import { basename, dirname, isSamePath, liesIn } from "../../../git/platform/paths";
import { type Fields, fieldsOf, nonEmptyStringOf } from "../shared/fields";
import type { Importer } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { causeOfFlaw } from "../shared/logs/refusals";
import { type LogFacts, readBranch } from "../shared/reader/branch";
import { reader } from "./reader";
import { checkRow } from "./rows";
import { folderOf } from "./settings";

function factsIn({ sessionId, cwd, timestamp, systemPayload, message }: Fields): LogFacts | undefined {
  const title = nonEmptyStringOf(fieldsOf(systemPayload).customTitle);
  if (!message && !title) return undefined;
  return { id: nonEmptyStringOf(sessionId), directory: nonEmptyStringOf(cwd), startedAt: timestamp, title };
}

const faultIn = (value: Fields) => (value.message === undefined ? undefined : causeOfFlaw(checkRow(value).error));

export const importer: Importer = {
  name: "qwen",

  recognises: ({ uuid, message, systemPayload }) =>
    uuid !== undefined && (Array.isArray(fieldsOf(message).parts) || systemPayload !== undefined),

  read(source) {
    const [first] = source.rows();
    const { isSidechain, sessionId } = first?.value ?? {};
    const log = readBranch(reader, source, { factsIn, faultIn });
    return isSidechain === true ? { ...log, turns: [], subAgent: { parent: nonEmptyStringOf(sessionId) } } : log;
  },

  // A subfolder's name starts with the project's, but so may another project's.
  find({ root, env, limit }) {
    const own = folderOf({ directory: root, env });
    const folders = inside(dirname(own), (name) => isSamePath(name.slice(0, basename(own).length), basename(own)));
    const logs = folders.flatMap((folder) => inside(`${folder}/chats`, (name) => /^[\w-]+\.jsonl$/.test(name)));
    const isOurs = (log: string) => {
      const cwd = peek(log, (row) => nonEmptyStringOf(row.cwd));
      return cwd === undefined ? isSamePath(dirname(dirname(log)), own) : liesIn(cwd, root);
    };
    return logFiles(logs.filter(isOurs), limit);
  },
};
