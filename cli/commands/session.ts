import { type CatalogueEntry, command, UsageError } from "../framework/command";
import { suggestion } from "../framework/suggest";

const subcommands: Record<string, CatalogueEntry> = {
  new: { summary: "Start an empty session, and make it the current one", load: () => import("./session/new") },
  show: { summary: "Show what is known about a session", load: () => import("./session/show") },
  stats: {
    summary: "Count a session's tokens, time, tool calls and changed lines",
    load: () => import("./session/stats"),
  },
  events: { summary: "Page through a session's event log", pages: true, load: () => import("./session/events") },
  model: { summary: "Show or set the model of a session's next prompts", load: () => import("./session/model") },
  rename: { summary: "Give a session a title", load: () => import("./session/rename") },
  pin: { summary: "List a session first, and keep it whatever its age", load: () => import("./session/pin") },
  unpin: { summary: "Take a session's pin off", load: () => import("./session/unpin") },
  tag: { summary: "Add or remove a session's tags and colour", load: () => import("./session/tag") },
  notes: { summary: "Read or write a session's notes", load: () => import("./session/notes") },
  pr: { summary: "Link a session to a pull request", load: () => import("./session/pr") },
  settle: {
    summary: "Archive a finished session, or say when that should happen",
    load: () => import("./session/settle"),
  },
  archive: { summary: "Put a session away, losing nothing", load: () => import("./session/archive") },
  restore: { summary: "Make an archived session active again", load: () => import("./session/restore") },
  delete: { summary: "Delete a session for good", load: () => import("./session/delete") },
  "remove-worktree": {
    summary: "Remove a fork's worktree, and keep the session",
    load: () => import("./session/remove-worktree"),
  },
};

export default command({
  usage: "COMMAND [OPTIONS]",
  details: "Run `mendcode session COMMAND --help` for a command's options.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {},
  subcommands,
  examples: [
    "mendcode session show",
    "mendcode session tag api color:red",
    "mendcode session settle 'Shipped' -s 3fa9c1",
  ],
  async run({ args: [word] }) {
    const names = Object.keys(subcommands);
    if (word === undefined) throw new UsageError(`Say what to do: ${names.join(", ")}.`);
    const hint = word === "list" || word === "ls" ? "Did you mean `mendcode sessions`?" : suggestion(word, names);
    throw new UsageError(`Unknown command "session ${word}".`, hint);
  },
});
