/** The model's operations between the sessions of a family. */
import fc from "fast-check";
import { addTurn, type ModelSession, mergeEdits, play, switchEdits, unmerged } from "./model";
import {
  CHANGES,
  CLASH,
  type Clash,
  command,
  editByHand,
  expectGitsTree,
  flags,
  type Operation,
  operation,
  pick,
  turn,
  type World,
} from "./model-operations";

/** Whether `target` is now current. */
function switchTo(world: World, session: ModelSession, target: ModelSession, { meddle, force }: Clash): boolean {
  if (target === session) return true;
  if (target.directory !== session.directory) return command(world, session, ["switch", target.id], "invalid_input");
  const [first] = switchEdits(session, target, session.files);
  if (meddle && first) editByHand([[first.path, "644 mine"]])(world, session);
  const files = play(session.files, switchEdits(session, target, session.files), force);
  command(world, session, ["switch", target.id, ...flags({ force })], files ? undefined : "conflict");
  if (!files) return false;
  target.files = files;
  world.left.splice(world.left.indexOf(target), 1, ...world.current.splice(world.current.indexOf(session), 1, target));
  return true;
}

function switchSession({ to, ...clash }: Clash & { to: number }): Operation {
  return (world, session) => switchTo(world, session, pick([...world.current, ...world.left], to), clash);
}

interface Merging {
  from: number;
  /** Null for the fork's parent. */
  into: number | null;
  /** A turn that the fork makes first, if it is current somewhere. */
  work: Parameters<typeof turn>[0];
  meddle: boolean;
}

function merge({ from, into, work, meddle }: Merging): Operation {
  return (world, session) => {
    const all = [...world.left, ...world.current];
    const source = pick(
      all.filter(({ parent }) => parent),
      from,
    );
    if (!source) return;
    const others = all.filter((other) => other !== source);
    const target = pick(into === null ? others.filter(({ id }) => id === source.parent?.id) : others, into ?? 0);
    if (world.current.includes(source)) turn(work)(world, source);
    const shown = world.current.find(({ directory }) => directory === target.directory) ?? session;
    if (!switchTo(world, shown, target, { meddle: false, force: true })) return;
    const [first] = mergeEdits(source, target);
    if (meddle && first) editByHand([[first.path, "644 ours"]])(world, target);
    const turns = unmerged(source, target);
    const files = play(target.files, mergeEdits(source, target));
    const refusal = turns.length === 0 ? "nothing_new" : files ? undefined : "conflict";
    const args = ["merge", source.id, ...(into === null ? [] : ["--into", target.id])];
    if (!command(world, session, args, refusal) || !files) return;
    addTurn(
      target,
      files,
      turns.flatMap(({ id, merged = [] }) => [...merged, id]),
    );
    expectGitsTree(world, target);
  };
}

const SESSION = fc.nat(3);

export const FAMILY_OPERATIONS = [
  operation(4, "switch", fc.record({ to: SESSION, ...CLASH }), switchSession),
  operation(
    5,
    "merge",
    fc.record({ from: SESSION, into: fc.option(SESSION, { freq: 2 }), work: CHANGES, meddle: CLASH.meddle }),
    merge,
  ),
];
