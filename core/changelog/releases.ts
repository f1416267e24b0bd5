/** What each release lets a user do that the one before did not. Mended faults and inner changes have no entry. */

export interface Capability {
  /** What the user has seen is remembered by this, so it never changes, however the text does. */
  id: string;
  text: string;
  /** Command lines to start with, without `mendcode`. */
  commands: readonly string[];
}

export interface Release {
  /** `unreleased` for what has no version yet. */
  version: string;
  date: string | null;
  /** The format in which it stores history. */
  format: number;
  capabilities: readonly Capability[];
}

function can(id: string, text: string, ...commands: string[]): Capability {
  return { id, text, commands };
}

/** Newest first. */
export const RELEASES: readonly Release[] = [
  {
    version: "unreleased",
    date: null,
    format: 2,
    capabilities: [
      can("chat", "Talk to the built-in engine, or to any agent, in the terminal.", "chat", "chat --continue"),
      can("ui", "Read, review and undo every project's sessions on a local web page.", "ui"),
      can("board", "See which agent is working, and which waits for you.", "sessions --watch"),
      can("watcher", "On Linux, record tool calls in a large tree without checking every file.", "status"),
      can("resident", "On Linux, make hooks quicker with a process that stays.", "status"),
      can("running-turn", "Read a turn's calls and changes while it runs.", "show --follow", "diff"),
      can("usage", "Add up tokens and their cost by day, model, agent, project or session.", "usage --by model"),
      can("search-projects", "Search the conversations of all your projects at once.", "search --all-projects TEXT"),
      can("review", "Keep, drop or edit an agent's changes hunk by hunk, and tell it why.", "review"),
      can("commit", "Commit just the agent's work, and describe it in a pull request.", "commit", "pr"),
      can("why", "Find the prompts behind a commit or a line.", "why HEAD", "why FILE:LINE"),
      can(
        "more-agents",
        "Record, resume and drive Copilot CLI, Qwen Code, Cline and Kilo CLI.",
        "init --agent copilot",
      ),
      can("global", "Record every repository without setting each one up.", "init --global"),
      can(
        "private",
        "Keep history out of your own refs and objects, or delete all of it.",
        "init --private",
        "init --remove --delete-history",
      ),
      can("protected", "Undo changes to ignored files, such as .env or a local database.", "undo"),
      can(
        "restore-apply",
        "Put single files back as a turn left them, or make any turns' changes again.",
        "restore TURN -- PATH",
        "apply RANGE",
      ),
      can("ranges", "Read several turns at once, or a file as it was after one.", "diff 2..5", "show TURN:PATH"),
      can(
        "worktrees",
        "Fork into a worktree that has your ignored files and a set-up, and clear it up on merging.",
        "fork --worktree --setup CMD",
        "merge --clean",
      ),
      can("any-fork", "Fork an undone turn, and see forks made inside an agent in their family.", "fork TURN", "tree"),
      can("sub-agents", "Read what sub-agents did, and count their tokens.", "show --sub-agent 1"),
      can("prompt-commands", "Diff, label and fork at the agent's own prompt, as with `mend diff`."),
      can("browse-organise", "Pin, tag, rename, archive and recap while browsing, and hide tool calls.", "browse"),
      can("session-filters", "List sessions by date or branch.", "sessions --since 2d", "sessions --branch NAME"),
      can(
        "drafts",
        "Park a prompt as a draft, and list the sessions that have one.",
        "send --park PROMPT",
        "sessions --drafts",
      ),
      can("notes-versions", "Read earlier versions of a session's notes.", "session notes --version 1"),
      can("events", "Page through a session's event log.", "session events"),
      can(
        "models",
        "List the models that your servers offer, and set or reset a session's.",
        "models",
        "session model MODEL",
      ),
      can(
        "summaries",
        "Set the prompt of the engine's summaries in engine.summaryPrompt, or turn them off.",
        "compact",
      ),
      can("cite-pull-request", "Write #N in a prompt to attach the session's pull request.", "session pr link N"),
      can("unrecorded", "Let an agent read a conversation that was never recorded, with your consent.", "init --mcp"),
      can("edit-attachments", "Remove or rename a recorded attachment.", "edit"),
      can(
        "export-forms",
        "Export calls without their input and output, or in the strict form that other tools read.",
        "export --tool-names",
        "export --compat",
      ),
      can("share-forks", "Share a session together with the forks that were merged into it.", "push"),
      can("upgrade", "Rewrite older history, so that `git log --all` lists it after your commits.", "gc --upgrade"),
      can("changelog", "See what is new since you last looked.", "changelog --new"),
    ],
  },
  {
    version: "0.1.0",
    date: "2026-12-25",
    format: 1,
    capabilities: [
      can(
        "record",
        "Record each turn of Claude Code, Codex, pi, opencode or Gemini CLI as a git commit.",
        "init",
        "status",
        "demo",
      ),
      can("record-any", "Record any other tool.", "run -- CMD", "turn begin"),
      can("read", "Read each turn's conversation and changes.", "timeline", "show", "diff", "browse"),
      can("find", "Find text in conversations, and the prompt behind each line.", "search TEXT", "blame FILE"),
      can("undo", "Take turns back without losing your own edits.", "undo", "redo", "revert TURN", "recover"),
      can("resume", "Reopen an agent without the undone turns, or move to another agent.", "resume", "handoff GOAL"),
      can("fork", "Try another path, and bring it back.", "fork", "tree", "switch SESSION", "compare", "merge"),
      can("send", "Run, queue and stop turns from the command line.", "send PROMPT", "queue", "wait", "cancel"),
      can("fanout", "Give one prompt to several agents.", "fanout PROMPT claude codex"),
      can("engine", "Use a model with no agent installed.", "send PROMPT --agent builtin", "compact", "recap"),
      can("organise", "Name, tag, pin, annotate and settle sessions.", "sessions", "session tag NAME", "label"),
      can("edit", "Change or delete a recorded message.", "edit"),
      can("recall", "Let agents read other sessions, by @thread:ID in a prompt or over MCP.", "init --mcp", "mcp"),
      can("move", "Export sessions, and import agents' earlier logs.", "export", "import --all"),
      can("share", "Share sessions through a git remote.", "push", "fetch"),
      can("replay", "Run a check on each turn, and find the one that broke it.", "replay", "bisect --exec CMD"),
      can("upkeep", "Check and pack the history, and take a secret out of it.", "doctor", "gc", "purge"),
      can("completions", "Complete commands in bash, zsh or fish.", "completions bash"),
    ],
  },
];
