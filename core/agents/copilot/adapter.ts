import type { AgentAdapter, Guest } from "../shared/adapter";
import { TAIL_BYTES } from "../shared/recent-rows";
import { runIn, waitIn } from "./calls";
import { hookFiles } from "./folders";
import { ancestryOf } from "./forked";
import { hasEnded, readLog } from "./log";
import { reader } from "./reader";
import { rowsIn } from "./rows";
import { formatReply, parseSignal } from "./signals";

export const copilot: AgentAdapter & Guest = {
  name: "copilot",
  title: "Copilot CLI",
  program: "copilot",
  recognises: (_, env) => Boolean(env.COPILOT_CLI),
  // VS Code runs these hooks too. Only some payloads name the log, and the caller of any other has to be recognised.
  isOwnPayload: ({ transcript_path }) => String(transcript_path).endsWith("/events.jsonl"),
  parseSignal,
  hookFiles,
  ancestryOf,
  reader,
  readLog,
  hasEnded,
  runOf: (call, { moment, log, cursor }) => runIn(rowsIn(log, cursor, TAIL_BYTES), call, moment),
  formatReply,
  // This much has arrived whole.
  contextLimit: 200_000,
  projectFiles: {
    folder: ".github/hooks",
    setUp: ["mendcode.json"],
    sharedSettings: /^\.mcp\.json$/,
    rules: [".github/copilot/settings*.json", ".github/hooks/*"],
  },
  waitReader:
    async () =>
    ({ log, cursor }) =>
      waitIn(rowsIn(log, cursor, TAIL_BYTES)),
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
