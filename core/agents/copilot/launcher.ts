import { parse, stringify } from "yaml";
import { lstatIfPresent, readIfReadable, replaceFile } from "../../../git/base/disk";
import { dirname, isSamePath, liesIn } from "../../../git/platform/paths";
import { preview } from "../../base/text";
import type { AgentLauncher } from "../shared/adapter";
import { fieldsOf, listOf, stringOf } from "../shared/fields";
import { rowsToResume } from "../shared/reader/resuming";
import { logOf } from "./folders";
import { reader } from "./reader";
import { assetsOf, type Row } from "./rows";

const READ_ONLY = ["--deny-tool=write", "--deny-tool=shell"];

const factsFile = (log: string) => `${dirname(log)}/workspace.yaml`;

/** Adds what history does not keep twice: a row for each image's content, and one for each call on the screen. */
function withImpliedRows(row: Row): Row[] {
  const implied = (type: string, data: Row["data"]) => ({ ...row, type, data, id: crypto.randomUUID() });
  const assets = assetsOf(row).flatMap((asset) => {
    const { assetId, mimeType, byteLength, data } = asset;
    if (!assetId || !data) return [];
    delete asset.data;
    const type = String(mimeType).startsWith("image/") ? "image" : "resource";
    return implied("session.binary_asset", { assetId, type, mimeType, byteLength, data });
  });
  const starts = listOf(row.data.toolRequests)
    .map(fieldsOf)
    .map((call) =>
      implied("tool.execution_start", { toolCallId: call.toolCallId, toolName: call.name, arguments: call.arguments }),
    );
  return [...assets, row, ...starts];
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  rebuild(turns, { directory, env }, { workingIn: cwd = directory }) {
    const nativeId = crypto.randomUUID();
    const log = logOf(nativeId, env);
    const now = new Date().toISOString();
    const data = {
      sessionId: nativeId,
      version: 1,
      producer: "mendcode",
      copilotVersion: "",
      startTime: now,
      context: { cwd },
    };
    const header = { type: "session.start", data, id: crypto.randomUUID(), timestamp: now };
    const rows = [header, ...rowsToResume(reader, turns).flatMap(withImpliedRows)];
    const lines = rows.map((row, at) => `${JSON.stringify({ ...row, parentId: rows[at - 1]?.id ?? null })}\n`);
    const name = turns[0] && preview(turns[0].prompt);
    replaceFile(factsFile(log), stringify({ id: nativeId, cwd, name, created_at: now, updated_at: now }), 0o600);
    replaceFile(log, lines.join(""), 0o600);
    return { nativeId, log };
  },

  // Copilot CLI goes back to the folder in which the conversation last worked.
  canContinue({ log }, { directory }) {
    if (!log || !lstatIfPresent(log)?.isFile()) return false;
    const facts = fieldsOf(parse(readIfReadable(factsFile(log))?.toString() ?? "", { logLevel: "silent" }));
    return facts.git_root
      ? isSamePath(String(facts.git_root), directory)
      : liesIn(stringOf(facts.cwd) ?? "", directory);
  },

  reloadLine: ({ nativeId }) => `/resume ${nativeId}`,

  argv: ({ nativeId, readOnly }) => [
    "copilot",
    ...(nativeId ? ["--resume", nativeId] : []),
    ...(readOnly ? READ_ONLY : []),
  ],

  headless: async () => (await import("./headless")).headless,
};
