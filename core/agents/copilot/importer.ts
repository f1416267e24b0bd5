import { liesIn } from "../../../git/platform/paths";
import { type Fields, fieldsOf, nonEmptyStringOf } from "../shared/fields";
import type { Importer } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { type LogFacts, linesOf, readBranch } from "../shared/reader/branch";
import { sessionsFolder } from "./folders";
import { readerOf } from "./log-index";
import { parseRow } from "./rows";

function factsIn({ type, data }: Fields): LogFacts | undefined {
  const { sessionId, context, startTime: startedAt } = fieldsOf(data);
  if (type !== "session.start") return undefined;
  return { id: nonEmptyStringOf(sessionId), directory: nonEmptyStringOf(fieldsOf(context).cwd), startedAt };
}

function faultIn(value: Fields): string | undefined {
  if (value.type !== "user.message" && value.type !== "assistant.message") return undefined;
  return typeof parseRow(value)?.data.content === "string" ? undefined : "this message has no id, or no text";
}

export const importer: Importer = {
  name: "copilot",

  recognises: (value) => /^(?:session\.start|(?:user|assistant)\.message)$/.test(parseRow(value)?.type ?? ""),

  read(source) {
    const reader = readerOf(() => linesOf(source));
    return { ...readBranch(reader, source, { factsIn, faultIn }), forgetsAbandoned: true };
  },

  find({ root, env, limit }) {
    const logs = inside(sessionsFolder(env), () => true).map((folder) => `${folder}/events.jsonl`);
    return logFiles(logs, limit).filter(({ name }) => {
      const directory = peek(name, (value) => factsIn(value)?.directory);
      return directory !== undefined && liesIn(directory, root);
    });
  },
};
