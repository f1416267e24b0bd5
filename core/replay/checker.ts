import type { SnapshotView } from "../../git/snapshot/view";
import { type Run, Shell } from "../base/shell";
import { copyIgnoredFiles } from "../checkout/ignored-files";
import type { CheckoutPlan } from "../checkout/plan";
import { checkoutVariables, freePort } from "../store/fork-variables";
import type { Workspace } from "../store/workspace";
import { ScratchCheckout, scratchVariables } from "./scratch";

export interface Check {
  command: string;
  timeoutMs?: number;
  /** What the scratch checkout gets once, with the first files that are checked. */
  plan: CheckoutPlan;
}

/** Runs the user's check on one state of a session's files after another, in one scratch checkout. */
export class Checker implements AsyncDisposable {
  /** How the set-up went, once it has run. */
  setup: Run | undefined;
  private isPrepared = false;
  private readonly shell: Shell;
  private readonly scratch: ScratchCheckout;
  private readonly variables: () => Record<string, string>;

  constructor(
    { host, repository }: Workspace,
    session: string,
    private readonly check: Check,
  ) {
    this.shell = new Shell(host.env);
    this.scratch = new ScratchCheckout(repository);
    const port = freePort(repository.location, session);
    // Without the copies, the project's own environment is all that a check has to run with.
    const env = check.plan.copy ? host.env : {};
    const checkout = { project: repository.root, root: this.scratch.root, port };
    this.variables = () => ({ ...checkoutVariables(checkout, env), MENDCODE_SESSION: session });
  }

  /** Undefined if the set-up has failed. */
  async run(files: SnapshotView, turn: number): Promise<Run | undefined> {
    const { scratch, shell } = this;
    const { command, timeoutMs, plan } = this.check;
    const options = () => {
      const env = { ...scratchVariables(scratch.root), ...this.variables(), MENDCODE_TURN: String(turn) };
      return { cwd: scratch.root, env, timeoutMs };
    };
    if (!this.isPrepared && (plan.copy || plan.setup)) {
      this.isPrepared = true;
      scratch.show(files);
      await copyIgnoredFiles(plan, shell, { to: scratch.root });
      if (plan.setup) {
        plan.onSetup?.(plan.setup);
        this.setup = await shell.run(plan.setup, { ...options(), keepsChildren: true });
      }
    }
    if (this.setup?.exitCode) return undefined;
    scratch.show(files);
    return shell.run(command, options());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using shell = this.shell;
    using _scratch = this.scratch;
    // Nothing may still be writing while the folder is removed.
    await shell.stopAll();
  }
}
