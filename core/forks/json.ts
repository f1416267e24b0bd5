/** What `fork`, `switch` and `merge` print with `--json`. */

import { type CheckoutJson, checkoutJson } from "../checkout/json";
import type { FilesJson, ReportJson } from "../history/json";
import { filesJson, reportJson } from "../history/json";
import type { Fork } from "./fork";
import type { Merge } from "./merge";
import type { RunnableFork } from "./runnable-fork";
import type { Switch } from "./switch";

export type ForkJson = Pick<Fork, "session" | "parent" | "directory" | "atTurn" | "revived"> & FilesJson;

export function forkJson(fork: Fork): ForkJson {
  const { session, parent, directory, atTurn, revived } = fork;
  return { session, parent, directory, atTurn, revived, ...filesJson(fork) };
}

/** A fork that was not made has no id. */
export function forkPreviewJson(fork: Fork): Omit<ForkJson, "session"> {
  const { parent, directory, atTurn, revived } = fork;
  return { parent, directory, atTurn, revived, ...filesJson(fork, true) };
}

export interface RunnableForkJson extends ForkJson, CheckoutJson {
  port: number;
}

export function runnableForkJson(fork: RunnableFork): RunnableForkJson {
  return { ...forkJson(fork), ...checkoutJson(fork.plan, fork), port: fork.port };
}

export type SwitchJson = Pick<Switch, "session" | "previous" | "movesFiles"> & FilesJson;

export function switchJson(switched: Switch, dryRun?: boolean): SwitchJson {
  const { session, previous, movesFiles } = switched;
  return { session, previous, movesFiles, ...filesJson(switched, dryRun) };
}

export type MergeJson = ReportJson &
  Pick<Merge, "source" | "turn" | "directory" | "conflicts" | "digested" | "contextOnly">;

export function mergeJson(merge: Merge, dryRun?: boolean): MergeJson {
  const { source, turn, directory, conflicts, digested, contextOnly } = merge;
  return { ...reportJson(merge, dryRun), source, turn, directory, conflicts, digested, contextOnly };
}
