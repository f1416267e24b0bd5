/** What `init` is about to write, and what it has. Files within `root` are named from there. */

import type { AgentChange } from "../../core/setup/install";
import type { SetupPlanJson } from "../../core/setup/json";
import { isWithin } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import { relative } from "../../git/platform/paths";
import { table } from "../terminal/text";

function showFile(file: string, root: string | undefined): string {
  return quotePath(root !== undefined && isWithin(file, root) ? relative(root, file) : file);
}

export function planLines({ agents }: SetupPlanJson, root?: string): string[] {
  return agents.flatMap(({ title, files }) => [
    `${title}:`,
    ...table(files.map(({ file, what }) => [`  ${showFile(file, root)}`, what])),
  ]);
}

export function additionLines(agents: readonly AgentChange[], root?: string): string[] {
  return agents.flatMap(({ title, changed, file, mcp }) => [
    `${title}: ${changed ? "hooks added to" : "already set up in"} ${showFile(file, root)}`,
    ...(mcp ? [`${title}: MCP server ${mcp.changed ? "added to" : "already in"} ${showFile(mcp.file, root)}`] : []),
  ]);
}

export function removalLines(agents: readonly AgentChange[], root?: string): string[] {
  return agents.flatMap(({ title, changed, file, mcp }) => [
    ...(changed ? [`${title}: hooks removed from ${showFile(file, root)}`] : []),
    ...(mcp?.changed ? [`${title}: MCP server removed from ${showFile(mcp.file, root)}`] : []),
  ]);
}

export function turnedOffLines(keys: readonly string[]): string[] {
  return keys.map(
    (key) => `Your user-level hooks no longer record here. \`git config --unset ${key}\` turns them on again.`,
  );
}
