import { nameUpToFive } from "../../core/errors";
import { listSessions } from "../../core/history/sessions";
import { titleOf } from "../../core/model/state";
import { currentSessionId } from "../../core/store/local";
import { discover } from "../../git/discovery";
import { command, openConfigured } from "../command";
import { count, showTime, table } from "../render/text";
import { inert } from "../ui";

export default command({
  usage: "",
  details: "Most recently active first. A star marks this worktree's current session.",
  maxArgs: 0,
  options: {},
  examples: ["mendcode sessions", "mendcode sessions --json"],
  async run({ host, ui }) {
    const repository = discover(host.cwd, host.env) && (await openConfigured(host)).repository;
    const found = repository ? listSessions(repository) : { sessions: [], unreadable: [] };
    const current = repository && currentSessionId(repository);
    const sessions = found.sessions.map(({ id, head }) => {
      const { liveTurns: turns, createdAt, updatedAt, usage, parent } = head;
      return {
        id,
        title: titleOf(head),
        pinned: head.pinned ?? false,
        tags: [],
        turns,
        current: id === current,
        parent: parent?.session,
        createdAt,
        updatedAt,
        usage,
      };
    });
    const { yellow, dim } = ui.colors;
    const rows = sessions.map((it) => [
      `${it.current ? "*" : " "} ${yellow(it.id)}`,
      dim(showTime(it.updatedAt)),
      count(it.turns, "turn"),
      inert(it.title),
    ]);
    ui.result({ sessions }, () => (rows.length > 0 ? table(rows) : ["No sessions yet."]));
    if (found.unreadable.length > 0)
      ui.remark(`warning: ${nameUpToFive(found.unreadable)} cannot be read. Run \`mendcode doctor\`.`);
  },
});
