/** Each operation acts on a real repository and on the model. To test another, add a row to `OPERATIONS`. */

import { expect } from "bun:test";
import fc from "fast-check";
import { BINARY, type Sandbox } from "../sandbox";
import {
  addTurn,
  backwards,
  type Edit,
  editsBetween,
  live,
  type ModelSession,
  play,
  put,
  switchEdits,
  type Tree,
} from "./model";

export interface World {
  repo: Sandbox;
  /** The current session of each worktree. */
  current: ModelSession[];
  /** Sessions that a fork in place or a switch has left. */
  left: ModelSession[];
  /** The commands that were run, each with how it ended. */
  seen: Set<string>;
}

export type Operation = (world: World, session: ModelSession) => void;

export function operation<T>(weight: number, name: string, input: fc.Arbitrary<T>, make: (input: T) => Operation) {
  const arbitrary = fc.tuple(fc.nat(3), input).map(([worktree, value]) => ({
    run: (world: World) => make(value)(world, pick(world.current, worktree)),
    toString: () => `${name}(${JSON.stringify(value)}) in worktree ${worktree}`,
  }));
  return { weight, arbitrary };
}

/** Counted from the end, and round again. */
export function pick<T>(items: readonly T[], position: number): T {
  return items.at(-1 - (position % items.length)) as T;
}

/** Runs a command, which has to end in `refusal` and move no ref, or else succeed. Returns the JSON of a success. */
export function command({ repo, seen }: World, { directory }: ModelSession, args: string[], refusal?: string) {
  const refs = refusal && repo.git("for-each-ref");
  const result = JSON.parse(repo.exec([BINARY, "--json", ...args], { cwd: directory }).stdout);
  expect(result.error?.code, `${args.join(" ")}: ${result.error?.message}`).toBe(refusal);
  if (refusal) expect(repo.git("for-each-ref")).toBe(refs as string);
  seen.add(`${args[0]} ${refusal ?? "ok"}`);
  return refusal ? undefined : result;
}

export function flags(options: Record<string, boolean>): string[] {
  return Object.keys(options).flatMap((name) => (options[name] ? [`--${name}`] : []));
}

/** Contents are one line, so that no two edits of them can be merged. */
const VALUES = ["644 a", "644 b", "644 c", "755 d", "600 e", "link nowhere", undefined];
const PATHS = ["one", "two", "three", "é space", "src/a", "src/b", "src/deep/c", "lib/d"];
export const CHANGES = fc.array(fc.tuple(fc.constantFrom(...PATHS), fc.constantFrom(...VALUES)), {
  minLength: 1,
  maxLength: 3,
});
const RARELY = fc.constantFrom(false, false, false, true);
export const CLASH = { meddle: fc.boolean(), force: RARELY };
const TURN = fc.nat(3);

function changed(files: Tree, changes: [string, string | undefined][]): { after: Tree; script: string } {
  // No two paths hold the same content, so nothing looks like a rename.
  const after = changes.reduce((tree, [path, value]) => put(tree, path, value && value + PATHS.indexOf(path)), files);
  const lines = editsBetween(files, after).map(({ path, to }) => {
    const [mode, content] = to?.split(" ") ?? [];
    const make = mode === "link" ? `ln -s ${content} "$p"` : `printf ${content} > "$p"; chmod ${mode} "$p"`;
    return `p='${path}'; rm -f "$p"${to ? `; mkdir -p "$(dirname "$p")"; ${make}` : ""}`;
  });
  return { after, script: [":", ...lines].join("\n") };
}

/** A new turn's files are those that real git sees. */
export function expectGitsTree({ repo }: World, { id, directory }: ModelSession): void {
  const script = `export GIT_INDEX_FILE="$0"; rm -f "$0"; git add -A; git write-tree; git rev-parse "$1"`;
  const args = [`${repo.base}/scratch-index`, `mendcode/sessions/${id}:worktree`];
  const [gits, ours] = repo.ok(["sh", "-ec", script, ...args], { cwd: directory }).split("\n");
  expect(ours).toBe(gits);
}

export function turn(changes: [string, string | undefined][]): Operation {
  return (world, session) => {
    const { after, script } = changed(session.files, changes);
    const result = command(world, session, ["run", "-m", "Work", "--", "sh", "-ec", script]);
    session.id ||= result.session;
    addTurn(session, after);
    expectGitsTree(world, session);
  };
}

export function editByHand(changes: [string, string | undefined][]): Operation {
  return ({ repo }, session) => {
    const { after, script } = changed(session.files, changes);
    repo.ok(["sh", "-ec", script], { cwd: session.directory });
    session.files = after;
  };
}

export interface Clash {
  /** First edit, by hand, a file that the command is about to write. Chance alone seldom does. */
  meddle: boolean;
  force: boolean;
}

/** The files after a command that makes `edits`, or undefined if it has to refuse. */
function attempt(world: World, session: ModelSession, edits: Edit[], { meddle, force }: Clash): Tree | undefined {
  if (meddle && edits[0]) editByHand([[edits[0].path, "644 mine"]])(world, session);
  return play(session.files, edits, force);
}

function undo({ at, keep, ...clash }: Clash & { at: number | null; keep: boolean }): Operation {
  return (world, session) => {
    const target = at === null ? live(session).at(-1) : pick(session.turns, at);
    const turns = live(session).filter(({ number }) => target && number >= target.number);
    const files = keep ? session.files : attempt(world, session, backwards(turns), clash);
    const named = at !== null && target ? [String(target.number)] : [];
    const refusal = !target || target.undone ? "nothing_to_undo" : files ? undefined : "conflict";
    const args = ["undo", ...named, ...flags({ force: clash.force && !keep, "keep-files": keep })];
    if (!command(world, session, args, refusal) || !files) return;
    // A path that the undo wrote gets back what it held. The others follow the turns.
    const written = editsBetween(files, session.files);
    const forwards = turns.flatMap(({ before, after }) => (keep ? [] : editsBetween(before, after)));
    const rest = forwards.filter(({ path }) => !written.some((edit) => edit.path === path));
    session.redo.push({ turns, edits: [...rest, ...written] });
    for (const undone of turns) undone.undone = true;
    if (keep) session.kept = [...(session.kept ?? []), ...turns];
    session.files = files;
  };
}

/** With `undoFirst` there is something to redo, which most other operations put an end to. */
function redo({ all, undoFirst, ...clash }: Clash & { all: boolean; undoFirst: boolean }): Operation {
  return (world, session) => {
    if (undoFirst) undo({ at: null, keep: false, meddle: false, force: true })(world, session);
    const groups = session.redo.slice(all ? 0 : -1).reverse();
    const edits = groups.flatMap((group) => group.edits);
    const files = attempt(world, session, edits, clash);
    const refusal = groups.length === 0 ? "nothing_to_redo" : files ? undefined : "conflict";
    if (!command(world, session, ["redo", ...flags({ all, force: clash.force })], refusal) || !files) return;
    for (const redone of groups.flatMap(({ turns }) => turns)) redone.undone = false;
    session.kept = session.kept?.filter((turn) => !groups.some(({ turns }) => turns.includes(turn)));
    session.redo.length -= groups.length;
    session.files = files;
  };
}

function revert({ at, ...clash }: Clash & { at: number }): Operation {
  return (world, session) => {
    const target = pick(session.turns, at);
    const files = attempt(world, session, backwards([target]), clash);
    const isIdle = target.undone || Bun.deepEquals(files, session.files);
    const refusal = isIdle ? "nothing_to_undo" : files ? undefined : "conflict";
    if (
      !command(world, session, ["revert", String(target.number), ...flags({ force: clash.force })], refusal) ||
      !files
    )
      return;
    addTurn(session, files);
    expectGitsTree(world, session);
  };
}

function label({ at, text }: { at: number; text: string }): Operation {
  return (world, session) => {
    const target = pick(session.turns, at);
    command(world, session, ["label", text, "--turn", String(target.number)]);
    target.label = text;
  };
}

function fork({ at, worktree, ...clash }: Clash & { at: number; worktree: boolean }): Operation {
  return (world, session) => {
    const target = pick(session.turns, at);
    // The simulator forks undone turns.
    if (target.undone) return;
    const kept = live(session).filter(({ number }) => number <= target.number);
    const leftOut = live(session).slice(kept.length);
    const keptFiles = structuredClone(session.kept?.filter(({ order }) => leftOut.every((it) => order < it.order)));
    const forkEdits = () => switchEdits(session, { ...session, turns: kept, kept: keptFiles }, session.files);
    const [first] = worktree ? [] : forkEdits();
    if (clash.meddle && first) editByHand([[first.path, "644 mine"]])(world, session);
    const files = worktree ? target.after : play(session.files, forkEdits(), clash.force);
    const refusal = files ? undefined : "conflict";
    const args = ["fork", String(target.number), ...flags({ force: clash.force && !worktree, worktree })];
    const made = command(world, session, args, refusal);
    if (!made || !files) return;
    const parent = { id: session.id, atTurn: target.number };
    const child = {
      id: made.session,
      directory: made.directory,
      parent,
      files,
      turns: structuredClone(kept),
      kept: keptFiles,
      redo: [],
    };
    if (worktree) world.current.push(child);
    else world.left.push(...world.current.splice(world.current.indexOf(session), 1, child));
  };
}

function collectGarbage(): Operation {
  return ({ repo }) => repo.git("gc", "--quiet", "--prune=now");
}

export const OPERATIONS = [
  operation(6, "turn", CHANGES, turn),
  operation(2, "editByHand", CHANGES, editByHand),
  operation(5, "undo", fc.record({ at: fc.option(TURN, { freq: 2 }), ...CLASH, keep: RARELY }), undo),
  operation(5, "redo", fc.record({ all: fc.boolean(), undoFirst: fc.boolean(), ...CLASH }), redo),
  operation(3, "revert", fc.record({ at: TURN, ...CLASH }), revert),
  operation(1, "label", fc.record({ at: TURN, text: fc.constantFrom("good", "try again") }), label),
  operation(3, "fork", fc.record({ at: TURN, worktree: RARELY, ...CLASH }), fork),
  operation(1, "collectGarbage", fc.constant(null), collectGarbage),
];
