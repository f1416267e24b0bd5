/** The steps of a script, and how a seed becomes a script. A step that makes no sense when its time comes is skipped. */
import fc from "fast-check";

export type Edit =
  | { edit: "set"; path: string; slot: number }
  | { edit: "create" | "delete"; path: string }
  | { edit: "rename"; path: string; to: string }
  /** Writes an ignored file, moves it to `path`, or removes the ignored folder. */
  | { edit: "build" | "clean" }
  | { edit: "move in"; path: string };

export type GitAction =
  | { git: "commit" | "checkout" | "stash" | "stash pop" | "reset" | "reset back" | "clean" | "restore" }
  /** Takes a colleague's commit, which changes one slot or adds the file. */
  | { git: "pull" | "merge" | "rebase" | "cherry-pick"; path: string; slot: number; diverged?: boolean };

export type Action = Edit | GitAction;

/** `main` is the session that was last forked or switched to, and `previous` the one before. The others are unrelated. */
export type Who = "main" | "previous" | "second" | "third";

export interface Choices {
  onConflict?: "merge" | "force";
  keepUnknown?: boolean;
  /** Afterwards, put the safety copy back, and then the copy of that. */
  recover?: boolean;
}

export type Step = { who?: Who } & (
  | { do: "hand"; action: Action }
  /** Announces a call, in a new turn if none is running. With `named`, its tool names the file that it writes. */
  | { do: "announce"; actions: Action[]; named?: boolean; asks?: boolean; background?: boolean }
  /** `call` counts back from the newest open call. `work` approves a call that asks. */
  | { do: "work" | "deny"; call?: number }
  /** With `pause`, more time passes afterwards than a formatter is given. */
  | { do: "report"; call?: number; pause?: boolean }
  | { do: "watch" | "interrupt" | "blame" }
  /** With `late`, a running shell call is reported after the turn's end. */
  | { do: "stop"; late?: boolean }
  | { do: "background"; action: Edit }
  | { do: "run"; actions: Action[] }
  /** `back` counts live turns from the newest. With `impatient`, a running turn is not ended first. */
  | ({ do: "undo"; back?: number; keepFiles?: boolean; impatient?: boolean } & Choices)
  | ({ do: "redo" | "switch" } & Choices)
  | ({ do: "revert"; back?: number } & Choices)
  /** With `undone`, `back` counts among the session's undone turns. */
  | ({ do: "fork"; back?: number; undone?: boolean; keepFiles?: boolean; worktree?: boolean } & Choices)
  /** With `twice`, another clone with the same files makes the same merge. */
  | { do: "merge"; intoRoot?: boolean; twice?: boolean; recover?: boolean }
  /** Another clone fetches the session, adds a turn and pushes. With `diverge`, a turn is added here meanwhile. */
  | { do: "teammate"; actions: Edit[]; sameFiles?: boolean; diverge?: Edit }
);

type Arbitrary<T> = fc.Arbitrary<T>;
type Scene = Arbitrary<Step[]>;

const weighted = <T>(...choices: [number, Arbitrary<T>][]) =>
  fc.oneof(...choices.filter(([weight]) => weight > 0).map(([weight, arbitrary]) => ({ weight, arbitrary })));
const oneIn = (count: number) => fc.nat(count - 1).map((value) => value === 0 || undefined);
const some = <T>(item: Arbitrary<T>, minLength: number, maxLength: number) => fc.array(item, { minLength, maxLength });
/** A record in which a plain value stands for itself. */
const shape = (fields: object): Arbitrary<never> =>
  fc.record(
    Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [key, value instanceof fc.Arbitrary ? value : fc.constant(value)]),
    ),
  ) as Arbitrary<never>;
const step = (fields: object): Scene => shape(fields).map((value) => [value]);
const inOrder = (...scenes: Scene[]): Scene => fc.tuple(...scenes).map((parts) => parts.flat());
const repeated = (scene: Scene, least: number, most: number): Scene =>
  some(scene, least, most).map((parts) => parts.flat());

export const FIRST_PATHS = ["a.txt", "b.txt", "src/c.txt", "src/d.txt"];
const oldPath = fc.constantFrom(...FIRST_PATHS);
const newPath = fc.constantFrom("e.txt", "src/f.txt", "lib/g.txt", "lib/deep/h.txt");
const path = weighted([3, oldPath], [1, newPath]);
const slot = fc.integer({ min: 1, max: 3 });
const back = weighted([5, fc.constant(undefined)], [2, fc.constant(1)], [1, fc.constant(2)]);
const call = fc.nat(2).map((value) => value || undefined);

const write = weighted<Edit>([6, shape({ edit: "set", path, slot })], [1, shape({ edit: "create", path: newPath })]);
const edit = weighted<Edit>(
  [14, write],
  [1, shape({ edit: "delete", path })],
  [1, shape({ edit: "rename", path, to: newPath })],
);
const ignoredEdit = weighted<Edit>(
  [2, shape({ edit: fc.constantFrom("build", "clean") })],
  [2, shape({ edit: "move in", path })],
);
const gitAction = weighted<GitAction>(
  [4, shape({ git: "commit" })],
  [5, shape({ git: fc.constantFrom("pull", "merge", "rebase", "cherry-pick"), path, slot, diverged: oneIn(2) })],
  [6, shape({ git: fc.constantFrom("checkout", "stash", "stash pop") })],
  [2, shape({ git: fc.constantFrom("reset", "reset back", "clean", "restore") })],
);
const choices = {
  onConflict: weighted([5, fc.constant(undefined)], [6, fc.constant("merge")], [1, fc.constant("force")]),
  keepUnknown: oneIn(4),
  recover: oneIn(6),
};

/** What a script is about. Each subject is in a share of the scripts, so that the rest stay quick and undisturbed. */
interface Subjects {
  git?: boolean;
  ignored?: boolean;
  rivals?: boolean;
  forks?: boolean;
  worktrees?: boolean;
  clones?: boolean;
}

function scriptsAbout({ git, ignored, rivals, forks, worktrees, clones }: Subjects): Scene {
  const action = weighted<Action>([6, edit], [git ? 4 : 0, gitAction], [ignored ? 3 : 0, ignoredEdit]);
  const anyone = weighted<Who | undefined>(
    [8, fc.constant(undefined)],
    [rivals ? 5 : 0, fc.constantFrom("second", "second", "third")],
    [forks ? 1 : 0, fc.constant("previous")],
  );

  function scenesOf(who: Who | undefined): Scene {
    const hand = step({ do: "hand", who, action });
    const announce = (fields = {}) =>
      fc.oneof(
        step({ do: "announce", who, actions: some(write, 1, 1), named: true, ...fields }),
        step({ do: "announce", who, actions: some(action, 1, 3), ...fields }),
      );
    const report = step({ do: "report", who, pause: oneIn(2) });
    const anyReport = step({ do: "report", who, call });
    const anyWork = step({ do: "work", who, call });
    const plainCall = inOrder(announce(), report);
    const shell = (fields = {}) => step({ do: "announce", who, actions: some(edit, 1, 2), ...fields });
    const background = step({ do: "background", who, action: edit });
    const inTurn = weighted(
      [10, plainCall],
      [4, hand],
      [2, inOrder(repeated(announce(), 2, 4), repeated(fc.oneof(anyWork, anyReport), 2, 6))],
      [
        3,
        inOrder(
          announce({ asks: true }),
          repeated(hand, 1, 2),
          repeated(step({ do: "watch", who }), 0, 1),
          weighted([2, report], [1, step({ do: "deny", who })]),
        ),
      ],
      [1, inOrder(shell({ background: true }), report, repeated(fc.oneof(background, hand), 0, 2))],
      [rivals ? 4 : 1, fc.oneof(announce(), anyWork, anyReport)],
    );
    const ending = weighted(
      [16, step({ do: "stop", who })],
      [rivals ? 16 : 1, fc.constant([])],
      [1, inOrder(repeated(inOrder(announce(), anyWork), 0, 1), step({ do: "interrupt", who }))],
      [1, inOrder(shell(), repeated(anyWork, 0, 1), step({ do: "stop", who, late: true }), hand, report)],
    );
    const turn = weighted(
      [8, inOrder(repeated(inTurn, 1, 3), ending)],
      [1, step({ do: "run", who, actions: some(action, 1, 3) })],
    );
    const undo = step({ do: "undo", who, back, keepFiles: oneIn(12), impatient: oneIn(12), ...choices });
    const forking = {
      do: "fork",
      who,
      back,
      keepFiles: oneIn(5),
      worktree: worktrees && oneIn(2),
      ...choices,
    } as const;
    const fork = step(forking);
    const merge = step({ do: "merge", who, intoRoot: oneIn(2), twice: clones, recover: oneIn(6) });
    const teammate = step({
      do: "teammate",
      who,
      actions: some(edit, 1, 2),
      sameFiles: oneIn(2),
      diverge: weighted([4, fc.constant(undefined)], [1, write]),
    });
    const inFork = weighted([5, turn], [2, hand], [clones ? 3 : 0, teammate]);
    const forkAndWork = inOrder(fork, repeated(inFork, 0, 1), turn);
    const switchBack = step({ do: "switch", who: "previous", ...choices });
    const revive = inOrder(turn, undo, repeated(turn, 0, 1), step({ ...forking, undone: true }), repeated(turn, 0, 1));
    // After a switch, `previous` is the fork, whose agent is still open.
    const promptToFork = inOrder(switchBack, step({ do: "announce", who: "previous", actions: some(edit, 1, 2) }));
    const turnThenEditBeside = inOrder(
      step({ do: "announce", who, actions: [{ edit: "set", path: "a.txt", slot: 1 }], named: true }),
      ending,
      step({ do: "hand", who, action: { edit: "set", path: "a.txt", slot: 3 } }),
    );
    const byAnyone = (git: string) =>
      fc.oneof(
        step({ do: "hand", who, action: { git } }),
        inOrder(step({ do: "announce", who, actions: [{ git }] }), report),
      );
    return weighted(
      [6, turn],
      [4, inOrder(turn, undo)],
      [1, inOrder(turnThenEditBeside, undo)],
      [3, hand],
      [2, undo],
      [2, inOrder(repeated(undo, 0, 1), step({ do: "redo", who, ...choices }))],
      [1, step({ do: "revert", who, back, ...choices })],
      [1, step({ do: "blame", who })],
      [1, background],
      [git ? 3 : 0, inOrder(byAnyone("stash"), ending, byAnyone("stash pop"), undo)],
      [git ? 2 : 0, inOrder(byAnyone("commit"), ending, byAnyone("checkout"), undo)],
      [forks ? 8 : 0, inOrder(repeated(forkAndWork, 1, 2), weighted([3, merge], [1, switchBack], [1, hand]))],
      [forks ? 2 : 0, inOrder(forkAndWork, promptToFork, step({ do: "merge", who: "previous" }))],
      [forks ? 4 : 0, inOrder(revive, weighted([3, merge], [1, switchBack]))],
      [clones && forks ? 6 : 0, teammate],
      [forks ? 3 : 0, switchBack],
      [forks ? 2 : 0, merge],
    );
  }

  const scenes = new Map<Who | undefined, Scene>();
  const scene = anyone.chain((who) => scenes.get(who) ?? (scenes.set(who, scenesOf(who)).get(who) as Scene));
  return inOrder(step({ do: "announce", actions: some(write, 1, 1), named: true }), repeated(scene, 2, 6));
}

const scripts = shape({
  git: oneIn(4),
  ignored: oneIn(6),
  rivals: oneIn(3),
  forks: oneIn(3),
  worktrees: oneIn(3),
  clones: oneIn(7),
}).chain(scriptsAbout);

export function scriptOf(seed: number): Step[] {
  // Through JSON, which drops the fields that are not set.
  return JSON.parse(JSON.stringify(fc.sample(scripts, { seed, numRuns: 1, unbiased: true })[0]));
}
