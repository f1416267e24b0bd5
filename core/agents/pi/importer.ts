import { isFields } from "../../../git/base/schema";
import { basename, dirname, liesIn } from "../../../git/platform/paths";
import { type Fields, fieldsOf, listOf, nonEmptyStringOf } from "../shared/fields";
import type { Importer } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { causeOfFlaw } from "../shared/logs/refusals";
import type { Source } from "../shared/logs/source";
import { type LogFacts, linesOf, readBranch, type SourceValue } from "../shared/reader/branch";
import { sessionsFolder } from "./folders";
import { reader } from "./reader";
import { flawOf } from "./rows";

const ROLES = new Set<unknown>(["user", "assistant", "toolResult", "bashExecution"]);

/** The first format had no ids, and was one chain. */
function* withIds(source: Source): Generator<SourceValue> {
  let count = 0;
  for (const line of linesOf(source)) {
    const { type, id, parentId } = line.value;
    if (type !== "message" || id !== undefined) yield line;
    else {
      const made = { id: `entry${count}` };
      yield { ...line, value: { ...line.value, ...made }, reread: () => ({ ...fieldsOf(line.reread()), ...made }) };
    }
    if (type === "message" || parentId !== undefined) count++;
  }
}

/** Other agents, such as Factory Droid, log messages as pi does, but their calls as Anthropic's API has them. */
function faultIn(value: Fields): string | undefined {
  if (value.type !== "message") return undefined;
  const types = listOf(fieldsOf(value.message).content).map((block) => fieldsOf(block).type);
  if (types.includes("tool_use") || types.includes("tool_result"))
    return "this tool call is not in pi's format, so the log is another agent's";
  return causeOfFlaw(flawOf(value));
}

function isUnknown({ type, message }: Fields): boolean {
  return type === "message" && !ROLES.has(fieldsOf(message).role);
}

function factsIn({ type, id, cwd, timestamp, name }: Fields): LogFacts | undefined {
  if (type === "session_info") return { title: nonEmptyStringOf(name) };
  if (type === "session") return { id: nonEmptyStringOf(id), directory: nonEmptyStringOf(cwd), startedAt: timestamp };
  return undefined;
}

export const importer: Importer = {
  name: "pi",

  recognises: ({ type, id, cwd, message }) =>
    (type === "session" && id !== undefined && cwd !== undefined) || (type === "message" && isFields(message)),

  read: (source) => readBranch(reader, source, { values: withIds(source), faultIn, factsIn, isUnknown }),

  find({ root, env, limit }) {
    const own = sessionsFolder(root, env);
    const isShared = Boolean(env.PI_CODING_AGENT_SESSION_DIR);
    const folders = isShared ? [own] : inside(dirname(own), (name) => name.startsWith(basename(own).slice(0, -1)));
    const isOurs = (file: string) => {
      const cwd = peek(file, (row) => nonEmptyStringOf(row.cwd));
      return cwd && sessionsFolder(cwd, env) === dirname(file) ? liesIn(cwd, root) : dirname(file) === own;
    };
    return logFiles(
      folders.flatMap((folder) => inside(folder, (name) => name.endsWith(".jsonl"))).filter(isOurs),
      limit,
    );
  },
};
