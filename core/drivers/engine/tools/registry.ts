import type { DrivenTurn } from "../../shared/driver";
import { readTool } from "./read";
import { recallTools } from "./recall";
import { searchTool } from "./search";
import { SESSION_TOOLS } from "./sessions";
import { shellTool } from "./shell";
import type { Tool } from "./tool";
import { editTool, writeTool } from "./write";

const TOOLS = [readTool, searchTool, writeTool, editTool, shellTool];

export function toolsFor({ readOnly }: DrivenTurn): Tool[] {
  return [
    ...TOOLS.filter(({ writes }) => !(readOnly && writes)),
    ...recallTools(readOnly),
    ...(readOnly ? [] : SESSION_TOOLS),
  ];
}
