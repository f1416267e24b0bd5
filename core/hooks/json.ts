/** What `run` and `turn` print with `--json`. */

import type { Outcome } from "../model/transcript";

export interface RunJson {
  session: string;
  turn: number;
  outcome: Outcome;
  exitCode: number;
}

export interface ManualTurnJson {
  session: string;
  turn: number;
  /** With `turn begin --context`, the digests that were waiting for the model. */
  context?: string;
}
