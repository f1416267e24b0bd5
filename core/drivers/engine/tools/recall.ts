import { Access } from "../../../recall/access";
import { RECALL_TOOLS } from "../../../recall/tools/registry";
import type { Arguments, RecallTool } from "../../../recall/tools/tool";
import { writeSession } from "../../../record/open-session";
import { grantAccess } from "../../../store/grants";
import type { DrivenTurn, Permission } from "../../shared/driver";
import { defineTool, type PlannedCall, type Tool } from "./tool";

/**
 * The engine may change its own session, for example rename it, without asking. A tool that goes online runs `gh`, and
 * needs approval like any command.
 */
function permissionFor({ name, changes }: RecallTool, input: Arguments, access: Access): Permission | undefined {
  if (!changes) return undefined;
  const session = access.changeable(input.session);
  const summary = `${name} ${JSON.stringify({ ...input, session })}`;
  if (changes === "online") return { kind: "command", summary };
  return session === access.own ? undefined : { kind: "session", summary };
}

async function plan(tool: RecallTool, input: Arguments, { workspace, session }: DrivenTurn): Promise<PlannedCall> {
  const access = new Access(workspace, session);
  const closed = await tool.consent?.(input, access);
  if (!closed) return { permission: permissionFor(tool, input, access), run: () => tool.call(input, access) };
  return {
    permission: { kind: "conversation", summary: closed.summary },
    run() {
      // The consent holds as a mention in this turn's prompt would, so that the next page needs no question.
      writeSession(workspace, session, (journal, _, writer) => grantAccess(writer, journal, [closed.id]));
      return tool.call(input, new Access(workspace, session));
    },
  };
}

/** The tools that `mendcode mcp` serves to other agents. */
export function recallTools(readOnly: boolean): Tool[] {
  return RECALL_TOOLS.filter(({ changes }) => !(readOnly && changes)).map((tool) =>
    defineTool({ ...tool, plan: (input, turn) => plan(tool, input, turn) }),
  );
}
