import type { Copies } from "../../git/copy/copy";
import type { CheckoutPlan } from "./plan";
import type { SetupRun } from "./prepare-worktree";

/** What a new checkout got besides its recorded files. */
export interface CheckoutJson {
  copied: string[];
  notCopied: Copies["left"];
  setup?: SetupRun;
  /** The configured set-up command, if it did not run for want of approval. */
  unapprovedSetup?: string;
}

export function checkoutJson(
  plan: CheckoutPlan,
  { copies, setup }: { copies: Copies; setup?: SetupRun },
): CheckoutJson {
  return { copied: copies.paths, notCopied: copies.left, setup, unapprovedSetup: plan.unapproved };
}
