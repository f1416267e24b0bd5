/** A fork in a new worktree, with all that the project needs in order to run there. */
import { lstatIfPresent } from "../../git/base/disk";
import { onDisk } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import { UserError, userErrorOrThrow } from "../base/errors";
import { type CheckoutPlan, type CheckoutRequest, planCheckout } from "../checkout/plan";
import { type Preparation, type PrepareOptions, prepareWorktree } from "../checkout/prepare-worktree";
import { isFetched } from "../store/fetched-sessions";
import { findSessionId, requireSession, workspaceOf } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { type Fork, type ForkOptions, fork } from "./fork";

export interface RunnableFork extends Fork, Omit<Preparation, "notes"> {
  port: number;
  plan: CheckoutPlan;
}

/** For a fork that has just been made in a new worktree. */
export async function makeRunnable(made: Fork, plan: CheckoutPlan, options: PrepareOptions): Promise<RunnableFork> {
  const { checkout, directory } = made;
  if (!checkout) throw new Error(`fork ${made.session} has no worktree of its own`);
  const { notes, ...preparation } = await prepareWorktree(plan, checkout, options);
  const named = new Set(preparation.copies.left.map(({ path }) => path));
  const skipped = made.files.skipped.filter(({ path }) => !named.has(path) && !lstatIfPresent(onDisk(directory, path)));
  return {
    ...made,
    ...preparation,
    port: checkout.port,
    plan,
    files: { ...made.files, skipped },
    notes: [...made.notes, ...notes],
  };
}

/** The ignored files come from the worktree in which the parent lives. */
export async function forkToWorktree(
  here: Workspace,
  options: ForkOptions,
  request: CheckoutRequest,
  cancelOnSignals: () => AbortController & Disposable,
): Promise<RunnableFork> {
  const parent = requireSession(here.repository, findSessionId(here.repository, options.session));
  const source = await workspaceOf(here, parent.id);
  const plan = await planCheckout(source, request, isFetched(parent));
  using cancelling = cancelOnSignals();
  const made = fork(source, { ...options, session: parent.id });
  try {
    return await makeRunnable(made, plan, { signal: cancelling.signal });
  } catch (error) {
    const { code, message } = userErrorOrThrow(error);
    throw new UserError(
      code,
      `${message}\nFork ${made.session} has its recorded files in ${quotePath(made.directory)}, but was not made ready to run.`,
      `Finish that by hand, or remove it with \`mendcode session remove-worktree ${made.session}\` and fork again.`,
    );
  }
}
