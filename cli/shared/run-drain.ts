import { asUserError, messageOf } from "../../core/base/errors";
import { drainForParent, drainWhenFree } from "../../core/hooks/drain";
import { processHost } from "../framework/host";
import { writeAll } from "../terminal/ui";

/** Records the spool of the repository at `location`, which is JSON. Returns the exit status. */
export async function runDrain(awaitsLock: boolean, location: string): Promise<number> {
  try {
    await (awaitsLock ? drainWhenFree : drainForParent)(processHost("."), JSON.parse(location));
    return 0;
  } catch (error) {
    writeAll(2, Buffer.from(asUserError(error)?.message ?? messageOf(error)));
    return 1;
  }
}
