/** Which worktrees a signal concerns, when its turn runs in several. Nothing here reads or writes. */
import { isWithin } from "../../git/base/paths";
import type { Signal } from "../agents/shared/adapter";

/** The part of an agent's turn that runs in one worktree. */
export interface Branch {
  session: string;
  root: string;
  /** The path of the agent's log while it works there. A log moves with the agent, but not with a mere `cd`. */
  log?: string;
  promptId?: string;
  openCalls: readonly string[];
}

export interface Whereabouts {
  cwd: string;
  /** The absolute paths that the signal's call names. */
  files?: readonly string[];
  /** The worktree that gets a signal which concerns no branch. */
  usualRoot: string;
}

export interface Route {
  root: string;
  signal: Signal;
}

/** One worktree may lie inside another, so the deepest counts. */
function holding(path: string, branches: readonly Branch[]): Branch | undefined {
  return branches.filter(({ root }) => isWithin(path, root)).sort((a, b) => b.root.length - a.root.length)[0];
}

/** The last route's answer goes to the agent. */
export function routesOf(signal: Signal, { cwd, files, usualRoot }: Whereabouts, branches: readonly Branch[]): Route[] {
  const usual = { root: usualRoot, signal };
  const to = (chosen: readonly Branch[]) =>
    chosen.length > 0 ? chosen.map(({ root }) => ({ root, signal })) : [usual];
  switch (signal.type) {
    case "prompt": {
      // A new prompt shows that the turn before it is over everywhere, though an interrupt gave no stop.
      const isOver = ({ root, promptId }: Branch) => root !== usualRoot && promptId !== signal.promptId;
      const exit: Signal = { ...signal, type: "exit" };
      return [...branches.filter(isOver).map(({ root }) => ({ root, signal: exit })), usual];
    }
    case "before_call":
    case "after_call": {
      const announced = branches.filter(({ openCalls }) => openCalls.includes(signal.call.id));
      if (signal.type === "after_call" && announced.length > 0) return to(announced);
      const owners = files?.map((file) => holding(file, branches));
      const named = branches.filter((branch) => owners?.includes(branch));
      if (named.length > 0) return to(named);
      const current = holding(cwd, branches);
      const withLog = branches.filter(({ log }) => log === signal.log);
      return to(current && (files || !withLog.includes(current)) ? [current] : withLog);
    }
    case "question":
      return to(branches.filter(({ openCalls }) => openCalls.length > 0));
    case "call_waits":
    case "call_starts":
    case "stop":
    case "exit":
      return to(branches);
    case "answer":
    case "notice":
    case "rewound":
      return [usual];
  }
}
