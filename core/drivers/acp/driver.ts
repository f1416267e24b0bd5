import { UserError } from "../../base/errors";
import type { Driver } from "../shared/driver";
import { AcpConversation } from "./conversation";
import { requireProgram } from "./process";

/** An agent from the user's config that speaks the Agent Client Protocol on its stdin and stdout. */
export function acpDriver(name: string, command: readonly string[]): Driver {
  return {
    canSteer: false,
    reportsLate: true,
    check(workspace) {
      requireProgram(workspace, name, command[0]);
    },
    async run(turn) {
      if (turn.readOnly)
        throw new UserError(
          "unsupported",
          `This fork is read-only, and ACP has no way to keep ${name} from writing. Choose another agent.`,
          "Name it with --agent.",
        );
      return new AcpConversation(name, turn).run(command);
    },
  };
}
