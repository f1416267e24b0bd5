import type { Command } from "./command";

export interface Listing {
  summary: string;
  load(): Promise<{ default: Command }>;
}

/** Every command, in the groups and order of the help. Each is loaded only when it is asked for. */
export const CATALOGUE: Record<string, Record<string, Listing>> = {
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
  },
  Record: {
    run: { summary: "Record one command as one turn", load: () => import("./commands/run") },
    turn: { summary: "Mark the beginning or end of a turn of any other tool", load: () => import("./commands/turn") },
    resume: { summary: "Open an agent on exactly a session's live turns", load: () => import("./commands/resume") },
    hook: { summary: "Record an event that an agent sends on stdin", load: () => import("./commands/hook") },
  },
  Look: {
    timeline: { summary: "List a session's turns", load: () => import("./commands/timeline") },
    show: {
      summary: "Show a turn's conversation and the files that it changed",
      load: () => import("./commands/show"),
    },
    diff: { summary: "Show what a turn changed, or how two turns differ", load: () => import("./commands/diff") },
  },
  "Go back": {
    undo: { summary: "Take back the newest turn, or a turn and all after it", load: () => import("./commands/undo") },
    redo: { summary: "Bring back what the last undo took", load: () => import("./commands/redo") },
    revert: { summary: "Take out one older turn and keep the later ones", load: () => import("./commands/revert") },
    recover: { summary: "List the safety copies, or restore one", load: () => import("./commands/recover") },
  },
  Branch: {
    fork: { summary: "Start a new session from a turn", load: () => import("./commands/fork") },
    tree: { summary: "Draw a session's family of forks", load: () => import("./commands/tree") },
    switch: { summary: "Make another session the current one here", load: () => import("./commands/switch") },
    compare: { summary: "Set forks side by side", load: () => import("./commands/compare") },
    handoff: {
      summary: "Start a fresh session for a new goal, with a digest",
      load: () => import("./commands/handoff"),
    },
    merge: { summary: "Bring a fork's files and conversation back", load: () => import("./commands/merge") },
  },
  Organise: {
    sessions: { summary: "List this project's sessions", load: () => import("./commands/sessions") },
    session: { summary: "Pin a session, or remove a fork's worktree", load: () => import("./commands/session") },
    label: { summary: "Name a turn", load: () => import("./commands/label") },
  },
};

export const COMMANDS: ReadonlyMap<string, Listing> = new Map(Object.values(CATALOGUE).flatMap(Object.entries));
