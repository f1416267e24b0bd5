/**
 * Where Cline keeps things. Each conversation has a folder of JSON documents, which are always written whole:
 *
 *     sessions/ID/ID.json               the manifest: folder, title and state
 *                 ID.messages.json      every message. This is what we call its log
 *                 ID.compaction.json    what the model is sent in place of the messages up to a given one
 *                 AGENT.messages.json   a sub-agent's messages
 */
import { readIfReadable } from "../../../git/base/disk";
import { type Environment, homeFolder } from "../../../git/base/environment";
import { parseShallow } from "../../../git/base/nesting";
import { type Fields, fieldsOf } from "../shared/fields";

export const LOG_ENDING = ".messages.json";

export function clineFolder(env: Environment): string {
  return env.CLINE_DIR || `${homeFolder(env)}/.cline`;
}

function dataFolder(env: Environment): string {
  return env.CLINE_DATA_DIR || `${clineFolder(env)}/data`;
}

export function sessionsFolder(env: Environment): string {
  return env.CLINE_SESSION_DATA_DIR || `${dataFolder(env)}/sessions`;
}

export function logOf(nativeId: string, env: Environment): string {
  return `${sessionsFolder(env)}/${nativeId}/${nativeId}${LOG_ENDING}`;
}

export function manifestOf(log: string): string {
  return `${log.slice(0, -LOG_ENDING.length)}.json`;
}

export function compactionOf(log: string): string {
  return `${log.slice(0, -LOG_ENDING.length)}.compaction.json`;
}

/** Empty if the file is absent, or Cline is half-way through writing it. */
export function readDocument(file: string): Fields {
  try {
    return fieldsOf(parseShallow(readIfReadable(file)?.toString() ?? ""));
  } catch {
    return {};
  }
}

export function readSettings(env: Environment): Fields {
  return readDocument(env.CLINE_GLOBAL_SETTINGS_PATH || `${dataFolder(env)}/settings/global-settings.json`);
}

export function readProviders(env: Environment): Fields {
  return readDocument(env.CLINE_PROVIDER_SETTINGS_PATH || `${dataFolder(env)}/settings/providers.json`);
}
