import { resolve } from "node:path";

/** The real agents that the tests drive: the name of each one's command, its npm package and the pinned version. */
export const PROGRAMS = {
  claude: { name: "@anthropic-ai/claude-code", version: "2.1.358" },
} as const;

export const INSTALL_FOLDER = resolve(import.meta.dir, "../../.agents");

export function programPath(command: keyof typeof PROGRAMS): string {
  return `${INSTALL_FOLDER}/node_modules/.bin/${command}`;
}
