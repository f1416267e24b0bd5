/** What is really going on in one simulated project: its checkouts, sessions and turns, and who wrote each line. */

import { statSync, writeFileSync } from "node:fs";
import { openWorkspace } from "../../core/record/lock";
import type { Host, Workspace } from "../../core/store/workspace";
import { readSummary } from "../../git/snapshot/cache-file";
import { statCacheFile } from "../../git/snapshot/scan";
import { isWatching, mailboxOf } from "../../git/watch/mailbox";
import { startWatcherIfMissed, unwatched } from "../../git/watch/start";
import { BINARY } from "../support/sandbox";
import { type CellChange, type Files, readFiles, writeFile } from "./files";
import type { Change } from "./oracle";
import { BUILT_FILE, FIRST_BUILD, type Site } from "./site";
import type { Action, Who } from "./steps";

export interface Call {
  id: string;
  actions: Action[];
  /** The file that its tool names. A shell call names none. */
  names?: string;
  /** A denied call and a waiting one look to the recorder like one that runs. */
  state: "waiting" | "denied" | "running" | "done";
  asks?: boolean;
  background?: boolean;
  startedAt: number;
  /** What the call wrote, and what others wrote while it was open and not running. */
  wrote: Write[];
  waitedThrough: Write[];
}

/** One action's changes to one file. */
export interface Write {
  path: string;
  changes: CellChange[];
  by: "hand" | "turn" | "git" | "mendcode" | "background";
  /** The turn that wrote it, or whose call made git bring it. */
  turn?: Turn;
  /** The turns of which nobody could tell whether it is theirs. */
  doubtedBy: Set<Turn>;
  /** No recorder could put it down to its turn, so a command may leave it without a word. */
  isHidden?: boolean;
  /** A command that had outlived its call could have made it. */
  mayBeBackground?: boolean;
  /** A stash or a reset took lines away. Those that it put in their place are older ones, which nobody has just written. */
  laysBare?: boolean;
  /** No stash keeps the lines that it took away. */
  isDiscarded?: boolean;
  /** Git wrote over it before any snapshot, as after a commit and a checkout in one call. Only a commit holds it. */
  isOverwrittenUnseen?: boolean;
  /** It came with a colleague's commit. */
  isColleagues?: boolean;
  /** The stash that it came out of. */
  stash?: Stash;
  /** The sessions that its checkout showed. */
  madeIn: Session[];
}

export interface Turn {
  id: string;
  number: number;
  /** Orders the turns of all sessions. */
  beganAt: number;
  session: Session;
  checkout: Checkout;
  start: Files;
  end: Files;
  /** Every write in its checkout while it ran, by anyone. */
  writes: Write[];
  /** How its start differs from the end of the turn before. `isPlain` if only hand edits made that difference. */
  gap: { change: CellChange; write?: Write; isPlain: boolean }[];
  /** The turns whose changes were in its checkout when it ended. */
  inFiles: Turn[];
  /** The files when the recorder last looked. */
  lastSeen?: Files;
  calls: Call[];
  /** The files that a formatter may still be rewriting for it. */
  justNamed: Set<string>;
  /** A `run` turn may write anything at any time. */
  isManual?: boolean;
  isInterrupted?: boolean;
  /** The marks of files that it moved in from the ignored folder, of which there is no other copy. */
  movedIn: Set<string>;
  /** Why an undo may call itself partial although it takes exactly the turn's changes. */
  excuse?: string;
  /** Its session's `turns` and `inFiles` when it ended. */
  line?: Pick<Session, "turns" | "inFiles">;
  merged?: Turn[];
  wasMerged?: boolean;
}

export interface Agent {
  kind: "claude" | "pi";
  nativeId: string;
  promptId?: string;
}

export interface Session {
  id: string;
  parent?: Session;
  checkout: Checkout;
  agent?: Agent;
  /** The live turns. */
  turns: Turn[];
  /** The turns whose changes are in its files: the live ones, and those that `keepFiles` kept. */
  inFiles: Turn[];
  /** The turns that it made or inherited, undone ones included. */
  had?: Turn[];
  /** The undone turns that it or its ancestors have revived, each as often as that was done. */
  revived?: Turn[];
  running?: Turn;
  /** A turn that has ended, with a call that is still to be reported. */
  lingering?: Turn;
  /** The turn that left a command running. */
  background?: Turn;
  redo: { turns: Turn[]; keepFiles?: boolean; wrote: Change[]; after: Files }[];
}

export interface Stash {
  changes: CellChange[];
  /** The turns that were running when it was made, and the one that made it. */
  during: Turn[];
  by?: Turn;
  /** Nothing but one call or `run` of that turn could have made it, or written what it holds unseen. */
  isPlain: boolean;
}

export class Checkout {
  files: Files;
  /** The member of each family that it shows, by the family's root. */
  readonly shown = new Map<Session, Session>();
  /** The turns whose changes were made or put here, and have not been taken out. */
  applied: Turn[] = [];
  /** The writes since the last moment at which the recorder could look. */
  unseen: Write[] = [];
  readonly writes: Write[] = [];
  /** The marks that left with a branch. */
  readonly onOtherBranch = new Set<string>();
  hasMovedHead = false;
  /** The ignored file's marks, and the turns that were running when it was written. */
  built?: { marks: string[]; during: Turn[] };

  constructor(
    readonly root: string,
    readonly isTeammates = false,
  ) {
    this.files = readFiles(root);
  }
}

export function rootOf(session: Session): Session {
  return session.parent ? rootOf(session.parent) : session;
}

export function isShown(session: Session): boolean {
  return session.checkout.shown.get(rootOf(session)) === session;
}

export class Tally extends Map<string, number> {
  add(name: string, count = 1): void {
    this.set(name, (this.get(name) ?? 0) + count);
  }
}

export class World {
  readonly home: Checkout;
  readonly sessions: Session[] = [];
  readonly seats: Partial<Record<Who, Session>> = {};
  readonly stashes: Stash[] = [];
  /** For each mark, the ids of the turns that blame may name. */
  readonly writers = new Map<string, Set<string>>();
  private lastNumber = 100;
  private ids = 0;

  constructor(
    readonly site: Site,
    readonly tally: Tally,
    readonly log: (line: string) => void,
  ) {
    this.home = new Checkout(site.newClone());
    this.home.built = { marks: FIRST_BUILD, during: [] };
    writeFile(this.home.root, BUILT_FILE, FIRST_BUILD);
  }

  /** A mark or a name that has not been used. */
  fresh(prefix = "L"): string {
    return `${prefix}${++this.lastNumber}`;
  }

  host({ root }: Checkout): Host {
    const uuid = () => Bun.randomUUIDv5(String(this.ids++), "oid");
    return { cwd: root, env: this.site.env, now: Date.now, uuid, afterWriting: (it) => this.startWatcher(it) };
  }

  /** It waits for the watcher, since a script is over in the time that one takes to start. */
  private startWatcher({ repository, config }: Workspace): void {
    if (config.snapshot.watch !== "on") return;
    const isMissed = unwatched.has(repository.root);
    startWatcherIfMissed(repository, BINARY);
    for (let tries = 0; isMissed && tries < 500 && !isWatching(mailboxOf(repository)); tries++) Bun.sleepSync(2);
    if (readSummary(statCacheFile(repository))?.watch) this.tally.add("writes with the watcher on");
  }

  open(checkout: Checkout): Promise<Workspace> {
    return openWorkspace(this.host(checkout));
  }

  checkoutOf(who: Who = "main"): Checkout {
    return this.seats[who]?.checkout ?? this.home;
  }

  /** The session with this id. One that is new is the root of a family, and its checkout shows it. */
  session(id: string, checkout: Checkout): Session {
    const known = this.sessions.find((session) => session.id === id);
    if (known) return known;
    const session: Session = { id, checkout, turns: [], inFiles: [], redo: [] };
    this.sessions.push(session);
    checkout.shown.set(session, session);
    return session;
  }

  focus(session: Session): void {
    if (this.seats.main !== session) this.seats.previous = this.seats.main;
    this.seats.main = session;
  }

  runningIn(checkout: Checkout): Turn[] {
    return this.sessions.flatMap(({ running }) => (running?.checkout === checkout ? [running] : []));
  }

  /** The recorder has had the chance to take a snapshot. */
  noteLook(checkout: Checkout): void {
    checkout.unseen = [];
    for (const turn of this.runningIn(checkout)) turn.lastSeen = checkout.files;
  }

  /** Waits until the kernel's coarse clock, which stamps files, has passed the present moment. */
  tick(): void {
    const probe = `${this.site.base}/clock`;
    const now = Date.now();
    do {
      Bun.sleepSync(1);
      writeFileSync(probe, "x");
    } while (statSync(probe).ctimeMs < now + 2);
  }
}
