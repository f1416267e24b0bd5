import { replaceFile } from "../../../git/base/disk";
import { nativePath } from "../../../git/platform/paths";
import type { AgentLauncher } from "../shared/adapter";
import { restoredRows } from "../shared/reader/resuming";
import { codexHome, readConfig } from "./config";
import { reader } from "./reader";
import { finishRewind, rewind } from "./rewind";
import { historyOf } from "./rollouts";
import { eventOf, type Row, turnStartedBy } from "./rows";

/** A turn's closing row reaches the log after its last hook, so it is made here. Empty turns are left out. */
function closeTurns(rows: readonly Row[]): Row[] {
  const turns: Row[][] = [];
  for (const row of rows) {
    if (turnStartedBy(row) || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(row);
  }
  return turns.flatMap((turn) => {
    if (turn.every((row) => eventOf(row) === "task_started")) return [];
    const turn_id = turn[0] && turnStartedBy(turn[0]);
    const payload = { type: "task_complete", turn_id, last_agent_message: null };
    return turn_id ? [...turn, { timestamp: turn.at(-1)?.timestamp, type: "event_msg", payload }] : turn;
  });
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  /**
   * Writes one file that continues no other. It holds no instructions or settings, so Codex adds today's with the next
   * prompt.
   */
  rebuild(turns, { directory, env }) {
    const id = Bun.randomUUIDv7();
    const now = new Date().toISOString();
    const header = {
      id,
      session_id: id,
      timestamp: now,
      cwd: nativePath(directory),
      originator: "mendcode",
      cli_version: "0.0.0",
    };
    const recorded = turns.flatMap((turn) => restoredRows(reader, turn));
    const isHeader = ({ type }: Row) => type === "session_meta";
    // Codex opens no thread without a provider. The recorded provider comes first, so that a conversation with a local
    // model is not sent to a hosted one.
    const model_provider =
      recorded.findLast(isHeader)?.payload.model_provider ?? readConfig(env).config?.model_provider ?? "openai";
    // Without this, Codex takes the thread for one from before its present tools for sub-agents, and offers none.
    const multi_agent_version = recorded.map(({ payload }) => payload.multi_agent_version).findLast(Boolean);
    const settings = { model_provider, multi_agent_version };
    const rows: Row[] = [
      {
        type: "session_meta",
        payload: { ...header, ...settings, source: "cli", thread_source: "user", history_mode: "paginated" },
      },
      ...closeTurns(recorded.filter((row) => !isHeader(row))),
    ];
    const lines = rows.map(({ timestamp = now, type, payload }, ordinal) =>
      JSON.stringify({
        timestamp,
        ordinal,
        type,
        payload: payload.thread_id ? { ...payload, thread_id: id } : payload,
      }),
    );
    const day = now.slice(0, 10).replaceAll("-", "/");
    const time = now.slice(0, 19).replaceAll(":", "-");
    const log = `${codexHome(env)}/sessions/${day}/rollout-${time}-${id}.jsonl`;
    replaceFile(log, `${lines.join("\n")}\n`, 0o600);
    return { nativeId: id, log };
  },

  canContinue: ({ log }, { env }) => Boolean(log?.startsWith(`${codexHome(env)}/`) && historyOf(log)?.length),

  /** Without `--cd`, a resumed thread works in the directory that its log names. */
  argv: ({ nativeId, directory, readOnly }) => [
    "codex",
    "--cd",
    directory,
    ...(readOnly ? ["--sandbox", "read-only", "--config", 'approval_policy="never"'] : []),
    ...(nativeId ? ["resume", nativeId] : []),
  ],

  rewind,
  finishRewind,
  reloadLine: ({ nativeId }) => `/resume ${nativeId}`,

  headless: async () => (await import("./headless")).headless,
};
