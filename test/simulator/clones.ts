/** Sessions that travel between clones, by push and fetch through a real remote. */
import { UserError } from "../../core/base/errors";
import { merge } from "../../core/forks/merge";
import { sessionIds } from "../../core/store/sessions";
import { fetchSessions } from "../../core/transfer/share/fetch";
import type { ShareResult } from "../../core/transfer/share/outcome";
import { planPush, sendPush } from "../../core/transfer/share/push";
import { openRemote } from "../../core/transfer/share/remote-sessions";
import { finishTurn, runTurn } from "./agents";
import { type Files, readFiles, replaceFiles, Violation } from "./files";
import type { Step } from "./steps";
import { Checkout, isShown, type Session, type World } from "./world";

function expectAccepted(world: World, name: string, results: ShareResult[]): ShareResult[] {
  const refused = results.find(({ error }) => error);
  if (refused) throw new Violation(`needless refusal of ${name}`, refused.error?.message ?? "");
  world.tally.add(`${name} done`);
  return results;
}

async function push(world: World, checkout: Checkout, url: string, ids?: string[]): Promise<void> {
  const workspace = await world.open(checkout);
  const remote = openRemote(workspace, url, "push", false);
  const plans = planPush(workspace, remote, { ids: ids ?? sessionIds(workspace.repository) });
  expectAccepted(world, "push", sendPush(remote, plans));
}

async function fetch(world: World, checkout: Checkout, url: string): Promise<ShareResult[]> {
  const workspace = await world.open(checkout);
  const remote = openRemote(workspace, url, "fetch", false);
  return expectAccepted(world, "fetch", fetchSessions(workspace, remote, { names: [] }));
}

/** A new clone that has fetched every session. Without `files`, it has those of the project's first commit. */
async function newClone(world: World, files?: Files): Promise<{ checkout: Checkout; url: string }> {
  const url = world.site.newRemote();
  const root = world.site.newClone();
  if (files) replaceFiles(root, files);
  const checkout = new Checkout(root, true);
  await push(world, world.home, url);
  await fetch(world, checkout, url);
  return { checkout, url };
}

/** Returns the fork that arrives if the session has diverged. */
export async function playTeammate(world: World, session: Session, step: Extract<Step, { do: "teammate" }>) {
  await finishTurn(world, session);
  const { checkout, url } = await newClone(world, step.sameFiles ? session.turns.at(-1)?.end : undefined);
  checkout.applied = [...session.inFiles];
  const diverge = isShown(session) ? step.diverge : undefined;
  const theirs: Session = diverge
    ? { ...session, parent: session, turns: [...session.turns], inFiles: [...session.inFiles], redo: [] }
    : session;
  world.sessions.push(...(diverge ? [theirs] : []));
  await runTurn(world, theirs, checkout, step.actions);
  await push(world, checkout, url, [session.id]);
  if (diverge) await runTurn(world, session, session.checkout, [diverge]);
  const arrival = (await fetch(world, world.home, url)).find(
    ({ status }) => status === (diverge ? "forked" : "updated"),
  );
  if (!arrival) throw new Violation("a teammate's turn did not arrive", session.id);
  world.tally.add(diverge ? "turns from another clone, diverged" : "turns from another clone");
  return diverge && Object.assign(theirs, { id: arrival.id, agent: undefined, background: undefined });
}

export async function mergeInAnotherClone(world: World, source: Session, target: Session) {
  const { checkout } = await newClone(world, target.checkout.files);
  try {
    await merge(await world.open(checkout), { fork: source.id, into: target.id });
    return { files: readFiles(checkout.root), wasRefused: false };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    world.log(`    refused in the other clone: ${error.message}`);
    return { files: readFiles(checkout.root), wasRefused: true };
  }
}
