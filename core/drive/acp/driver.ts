import { UserError } from "../../errors";
import type { Driver } from "../driver";
import { AcpConversation } from "./conversation";
import { findProgram } from "./process";

/** An agent from the user's config that speaks the Agent Client Protocol on its stdin and stdout. */
export function acpDriver(name: string, command: readonly string[]): Driver {
  const [program = ""] = command;
  return {
    canSteer: false,
    reportsLate: true,
    check(workspace, model) {
      if (!findProgram(workspace, program))
        throw new UserError(
          "not_found",
          `${program} is not on PATH, nor the absolute path of a program.`,
          `Install it, or correct acp.${name} in your user config.`,
        );
      if (model === "") throw new UserError("invalid_input", "The name of the model is empty.", "Check --model.");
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
