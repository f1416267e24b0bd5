import { resolve } from "node:path";

/** The real agents that the tests drive: the name of each one's command, its npm package and the pinned version. */
export const PROGRAMS = {
  claude: { name: "@anthropic-ai/claude-code", version: "2.1.358" },
  codex: { name: "@openai/codex", version: "0.177.3" },
  pi: { name: "@earendil-works/pi-coding-agent", version: "1.10.0" },
  opencode: { name: "opencode-ai", version: "1.19.5" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0" },
  copilot: { name: "@github/copilot", version: "1.0.102" },
  qwen: { name: "@qwen-code/qwen-code", version: "0.24.4" },
  cline: { name: "cline", version: "3.0.76" },
  kilo: { name: "@kilocode/cli", version: "7.7.7" },
} as const;

export const INSTALL_FOLDER = resolve(import.meta.dir, "../../.agents");

export function programPath(command: keyof typeof PROGRAMS): string {
  return `${INSTALL_FOLDER}/node_modules/.bin/${command}`;
}
