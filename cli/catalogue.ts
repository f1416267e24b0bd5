import type { Catalogue, CatalogueEntry } from "./framework/command";

/** Every command, in the groups and order of the help. Each is loaded only when it is asked for. */
export const CATALOGUE: Catalogue = {
  "Set up": {
    init: { summary: "Record this project's agent sessions from now on", load: () => import("./commands/init") },
    status: {
      summary: "Show the current session, and whether recording works",
      load: () => import("./commands/status"),
    },
    doctor: { summary: "Check the recorded history, caches and hooks", load: () => import("./commands/doctor") },
    gc: { summary: "Pack recorded objects, or remove old sessions", load: () => import("./commands/gc") },
    purge: { summary: "Take a path or a piece of text out of all history", load: () => import("./commands/purge") },
    demo: { summary: "Try mendcode in a scratch repository", load: () => import("./commands/demo") },
    changelog: {
      summary: "Show what each release lets you do, and what is new to you",
      pages: true,
      load: () => import("./commands/changelog"),
    },
    completions: {
      summary: "Print a completion script for bash, zsh or fish",
      load: async () => ({ default: (await import("./commands/completions")).completionsOf(COMMANDS) }),
    },
  },
  Record: {
    run: { summary: "Record one command as one turn", load: () => import("./commands/run") },
    turn: { summary: "Mark the beginning or end of a turn of any other tool", load: () => import("./commands/turn") },
    resume: { summary: "Open an agent on exactly a session's live turns", load: () => import("./commands/resume") },
    hook: { summary: "Record an event that an agent sends on stdin", load: () => import("./commands/hook") },
  },
  Drive: {
    chat: { summary: "Talk to an agent in the terminal, turn by turn", load: () => import("./chat/command") },
    send: { summary: "Run one turn on an agent, and record it", load: () => import("./commands/send") },
    queue: { summary: "List or change the prompts that wait for a session", load: () => import("./commands/queue") },
    wait: { summary: "Wait until a session is idle", load: () => import("./commands/wait") },
    cancel: { summary: "Stop a session's running turn", load: () => import("./commands/cancel") },
    fanout: {
      summary: "Give one prompt to several agents, each in its own worktree",
      load: () => import("./commands/fanout"),
    },
    compact: {
      summary: "Shorten the built-in engine's history to a summary",
      load: () => import("./commands/compact"),
    },
    models: {
      summary: "List the models that are configured, and those that their servers offer",
      pages: true,
      load: () => import("./commands/models"),
    },
  },
  Look: {
    timeline: { summary: "List a session's turns", pages: true, load: () => import("./commands/timeline") },
    show: {
      summary: "Show a turn's conversation and the files that it changed",
      pages: true,
      load: () => import("./commands/show"),
    },
    diff: {
      summary: "Show what a turn changed, or how two turns differ",
      pages: true,
      load: () => import("./commands/diff"),
    },
    search: {
      summary: "Find text in prompts, replies, tool calls and paths",
      pages: true,
      load: () => import("./commands/search"),
    },
    blame: {
      summary: "Name the turn and prompt behind each line of a file",
      pages: true,
      load: () => import("./commands/blame"),
    },
    usage: { summary: "Add up tokens and their estimated cost", pages: true, load: () => import("./commands/usage") },
    browse: { summary: "Browse sessions and turns on a full screen", load: () => import("./browse/command") },
    ui: { summary: "Open a local web page with every project's sessions", load: () => import("./web/command") },
    recap: { summary: "Have a model summarise a session", load: () => import("./commands/recap") },
  },
  "Go back": {
    undo: { summary: "Take back the newest turn, or a turn and all after it", load: () => import("./commands/undo") },
    redo: { summary: "Bring back what the last undo took", load: () => import("./commands/redo") },
    revert: { summary: "Take out one older turn and keep the later ones", load: () => import("./commands/revert") },
    restore: {
      summary: "Put files back as they were after or before a turn",
      load: () => import("./commands/restore"),
    },
    apply: {
      summary: "Make any turns' changes again, also undone ones",
      load: () => import("./commands/apply"),
    },
    recover: {
      summary: "List the safety copies, or restore one",
      pages: true,
      load: () => import("./commands/recover"),
    },
  },
  Ship: {
    review: {
      summary: "Keep, drop or edit the turns' changes, hunk by hunk",
      pages: true,
      load: () => import("./commands/review"),
    },
    commit: { summary: "Commit just the turns' own changes", load: () => import("./commands/commit") },
    pr: { summary: "Write a pull request's description, or open one", load: () => import("./commands/pr") },
    why: {
      summary: "Name the prompts behind a commit or a line",
      pages: true,
      load: () => import("./commands/why"),
    },
  },
  Branch: {
    fork: { summary: "Start a new session from a turn", load: () => import("./commands/fork") },
    tree: { summary: "Draw a session's family of forks", pages: true, load: () => import("./commands/tree") },
    switch: { summary: "Make another session the current one here", load: () => import("./commands/switch") },
    compare: { summary: "Set forks side by side", pages: true, load: () => import("./commands/compare") },
    handoff: {
      summary: "Start a fresh session for a new goal, with a digest",
      load: () => import("./commands/handoff"),
    },
    merge: { summary: "Bring a fork's files and conversation back", load: () => import("./commands/merge") },
  },
  Organise: {
    sessions: { summary: "List this project's sessions", pages: true, load: () => import("./commands/sessions") },
    session: { summary: "Show, rename, tag, settle or delete a session", load: () => import("./commands/session") },
    label: { summary: "Name a turn", load: () => import("./commands/label") },
    edit: { summary: "Change or delete a recorded message", load: () => import("./commands/edit") },
  },
  Move: {
    export: {
      summary: "Write a session as JSON, Markdown, HTML or a recording",
      load: () => import("./commands/export"),
    },
    import: { summary: "Bring in agents' logs or an exported session", load: () => import("./commands/import") },
    push: { summary: "Send sessions to a git remote", load: () => import("./commands/push") },
    fetch: { summary: "Get sessions from a git remote", load: () => import("./commands/fetch") },
    replay: {
      summary: "Rebuild a session from its journal, or run a command on each turn",
      pages: true,
      load: () => import("./commands/replay"),
    },
    bisect: { summary: "Find the turn that broke a command", load: () => import("./commands/bisect") },
    mcp: { summary: "Serve the history to an agent over stdio", load: () => import("./commands/mcp") },
  },
};

export const COMMANDS: ReadonlyMap<string, CatalogueEntry> = new Map(Object.values(CATALOGUE).flatMap(Object.entries));
