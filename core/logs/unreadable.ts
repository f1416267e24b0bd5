/** Files that people name to `import` and that it cannot read. Each is refused for what it is. */
import type { Fields } from "../agents/shared/fields";
import { Source } from "../agents/shared/logs/source";
import { UserError } from "../base/errors";

/** Logs of other agents. Some are so like a format that we read that they would pass for it. */
const OTHER_AGENTS: Record<string, (row: Fields) => boolean> = {
  "Factory Droid": ({ type }) => type === "session_start",
};

export function otherAgentOf(row: Fields): string | undefined {
  return Object.keys(OTHER_AGENTS).find((agent) => OTHER_AGENTS[agent]?.(row));
}

export function ofOtherAgent({ name }: Source, agent: string): UserError {
  return new UserError(
    "invalid_input",
    `${name} is a log of ${agent}, which mendcode cannot read.`,
    "To import the conversation, convert it to mendcode-session@1, the format that `mendcode export` writes.",
  );
}

export function ofSubAgent(name: string, parent: string | undefined): UserError {
  return new UserError(
    "invalid_input",
    `${name} is a sub-agent's log, which is no conversation of its own.`,
    `Import the conversation that started it${parent ? `, ${parent}` : ""}. \`mendcode import --list\` shows its file.`,
  );
}

/** Looks past the size limit, which a database is likely to exceed: raising that limit would not help. */
export function refuseDatabase(path: string, name: string): void {
  using source = Source.open(path, Number.POSITIVE_INFINITY, name);
  if (!source.startsWith("SQLite format 3\0")) return;
  throw new UserError(
    "invalid_input",
    `${source.name} is an SQLite database, and not the log of one conversation.`,
    "`mendcode import --all --from opencode`, or `--from kilo`, takes this project's conversations from that agent's " +
      "database. For any other, save it with `opencode export ID` or `kilo export ID`, and import that file.",
  );
}
