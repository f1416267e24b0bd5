import { Access } from "../../../recall/access";
import { RECALL_TOOLS } from "../../../recall/tools/registry";
import type { Arguments, RecallTool } from "../../../recall/tools/tool";
import type { Permission } from "../../shared/driver";
import { defineTool, type Tool } from "./tool";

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

/** The tools that `mendcode mcp` serves to other agents. */
export function recallTools(readOnly: boolean): Tool[] {
  return RECALL_TOOLS.filter(({ changes }) => !(readOnly && changes)).map((tool) =>
    defineTool({
      ...tool,
      plan(input, { workspace, session }) {
        const access = new Access(workspace, session);
        return { permission: permissionFor(tool, input, access), run: () => tool.call(input, access) };
      },
    }),
  );
}
