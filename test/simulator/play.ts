/** Plays a script, and shrinks one that fails. */
import { readFaults } from "../../core/base/faults";
import { act } from "./actions";
import { announce, deny, finishTurn, openCall, report, runTurn, watch, work } from "./agents";
import { playTeammate } from "./clones";
import { Violation } from "./files";
import { playFork, playMerge, playSwitch } from "./forks";
import { checkBlame, playRedo, playRevert, playUndo } from "./history";
import { Site, type Templates } from "./site";
import type { Step } from "./steps";
import { isShown, Tally, World } from "./world";

async function playStep(world: World, step: Step): Promise<void> {
  const { who = "main" } = step;
  const session = world.seats[who];
  if (step.do === "hand") return act(world, world.checkoutOf(who), step.action, { by: "hand" });
  if (step.do === "announce" && (session || who !== "previous")) return announce(world, who, step);
  if (!session) return;
  const call = openCall(session, "call" in step ? step.call : 0);
  switch (step.do) {
    case "work":
      return call && work(world, session, call);
    case "report":
      return call && report(world, session, call, step.pause);
    case "deny":
      return call && deny(world, call);
    case "watch":
      return watch(world, session);
    case "stop":
      return finishTurn(world, session, step.late);
    case "interrupt":
      if (session.running) session.running.isInterrupted = true;
      return;
    case "background": {
      if (!session.background) return;
      const turn = session.running === session.background ? session.running : undefined;
      world.tally.add("writes from the background");
      return act(world, session.checkout, step.action, { by: "background", turn });
    }
    case "run":
      await finishTurn(world, session);
      return isShown(session) ? runTurn(world, session, session.checkout, step.actions) : undefined;
    case "undo":
      return playUndo(world, session, step);
    case "redo":
      return playRedo(world, session, step);
    case "revert":
      return playRevert(world, session, step);
    case "blame":
      return checkBlame(world, session.checkout);
    case "fork":
      return playFork(world, session, step);
    case "switch":
      return playSwitch(world, session, step);
    case "merge":
      return playMerge(world, session, step);
    case "teammate": {
      const diverged = await playTeammate(world, session, step);
      return diverged && playMerge(world, diverged, { do: "merge" });
    }
  }
}

export interface Failure {
  /** Failures of one kind are taken for the same while shrinking. */
  kind: string;
  message: string;
  /** How many steps were played. */
  played: number;
}

export function showStep(step: Step): string {
  return Bun.JSON5.stringify(step)?.replace(/([:,])/g, "$1 ") ?? "";
}

/** A JSON5 array, which `main.ts replay` reads and a test can quote. */
export function showScript(script: readonly Step[]): string {
  return `[\n${script.map((step) => `  ${showStep(step)},\n`).join("")}]`;
}

export async function play(
  templates: Templates,
  script: readonly Step[],
  tally = new Tally(),
  log: (line: string) => void = () => {},
  afterStep?: (world: World, played: number) => Promise<void>,
): Promise<Failure | undefined> {
  using site = new Site(templates);
  const world = new World(site, tally, log);
  let played = 0;
  try {
    for (const step of script) {
      played++;
      log(showStep(step));
      await playStep(world, step);
      // A hook never fails aloud.
      const [fault] = readFaults(`${world.home.root}/.git/mendcode`);
      if (fault) throw new Violation("a hook failed", fault.message);
      await afterStep?.(world, played);
    }
    tally.add("steps", played);
    return undefined;
  } catch (error) {
    if (error instanceof Violation) return { kind: error.kind, message: error.message, played };
    return { kind: "crash", message: (error as Error).stack ?? String(error), played };
  }
}

/** The script without a step, or with a step that lacks one of its actions or options. */
function* smallerScripts(script: readonly Step[], at: number): Generator<Step[]> {
  const step = script[at];
  if (at > 0) yield script.toSpliced(at - 1, 2);
  yield script.toSpliced(at, 1);
  if ("actions" in step && step.actions.length > 1)
    for (const gone of step.actions.keys())
      yield script.with(at, { ...step, actions: step.actions.toSpliced(gone, 1) });
  for (const [option, value] of Object.entries(step))
    if (value === true || (value && ["back", "call", "onConflict"].includes(option)))
      yield script.with(at, { ...step, [option]: undefined });
}

export async function shrink(templates: Templates, failing: readonly Step[], first: Failure) {
  let failure = first;
  let script = failing.slice(0, failure.played);
  for (let hasShrunk = true; hasShrunk; ) {
    hasShrunk = false;
    for (let at = script.length - 1; at >= 0; at = Math.min(at, script.length) - 1) {
      for (const smaller of smallerScripts(script, at)) {
        const found = await play(templates, smaller);
        if (found?.kind !== failure.kind) continue;
        failure = found;
        script = smaller.slice(0, found.played);
        hasShrunk = true;
        break;
      }
    }
  }
  return { script, failure };
}
