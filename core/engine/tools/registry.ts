import type { DrivenTurn } from "../../drive/driver";
import { readTool } from "./read";
import { searchTool } from "./search";
import { shellTool } from "./shell";
import type { Tool } from "./tool";
import { editTool, writeTool } from "./write";

const TOOLS = [readTool, searchTool, writeTool, editTool, shellTool];

export function toolsFor({ readOnly }: DrivenTurn): Tool[] {
  return TOOLS.filter(({ writes }) => !(readOnly && writes));
}
