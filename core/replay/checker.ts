import type { SnapshotView } from "../../git/snapshot/view";
import type { Workspace } from "../store/workspace";
import { ScratchCheckout } from "./scratch";
import { type Run, Shell, scratchVariables } from "./shell";

export interface Check {
  command: string;
  /** Runs once, on the first files that are checked. */
  setup?: string;
  timeoutMs?: number;
}

/** Runs the user's check on one state of a session's files after another, in one scratch checkout. */
export class Checker implements AsyncDisposable {
  /** How the set-up went, once it has run. */
  setup: Run | undefined;
  private readonly shell: Shell;
  private readonly scratch: ScratchCheckout;

  constructor(
    private readonly workspace: Workspace,
    private readonly session: string,
    private readonly check: Check,
  ) {
    this.shell = new Shell(workspace.host.env);
    this.scratch = new ScratchCheckout(workspace.repository);
  }

  /** Undefined if the set-up has failed. */
  async run(files: SnapshotView, turn: number): Promise<Run | undefined> {
    const { scratch, shell } = this;
    const { command, setup, timeoutMs } = this.check;
    const names = {
      MENDCODE_SESSION: this.session,
      MENDCODE_TURN: String(turn),
      MENDCODE_PROJECT: this.workspace.repository.root,
    };
    const options = { cwd: scratch.root, env: { ...scratchVariables(scratch.root), ...names }, timeoutMs };
    if (setup !== undefined && !this.setup) {
      scratch.show(files);
      this.setup = await shell.run(setup, { ...options, keepsChildren: true });
    }
    if (this.setup?.exitCode) return undefined;
    scratch.show(files);
    return shell.run(command, options);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using shell = this.shell;
    using _scratch = this.scratch;
    // Nothing may still be writing while the folder is removed.
    await shell.stopAll();
  }
}
