import { asUserError, type ErrorCode } from "../../base/errors";
import type { Delivery } from "./deliver";

/** What a push or fetch did with one session. */
export interface ShareResult {
  /** Its id here. */
  id: string;
  /** Its id on the remote, which differs once it has diverged. */
  remoteId: string;
  title: string;
  status: Delivery["status"] | "refused";
  /** The live turns of the copy that was sent. */
  turns: number;
  newTurns: number;
  notes: string[];
  /** Only on a fork that was not asked for: the session with which it came along. */
  mergedInto?: string;
  error?: { code: ErrorCode; message: string; hint: string };
}

/** One bad session does not hold up the others. */
export function orRefused<T>(id: string, work: () => T): T | ShareResult {
  try {
    return work();
  } catch (error) {
    const known = asUserError(error);
    if (!known || known.code === "io") throw error;
    const { code, message, hint } = known;

    return {
      id,
      remoteId: id,
      title: "",
      status: "refused",
      turns: 0,
      newTurns: 0,
      notes: [],
      error: { code, message, hint },
    };
  }
}
