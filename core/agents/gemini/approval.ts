/** The settings that can keep Gemini CLI from running a project's hooks. We read them, and never change them. */

import * as z from "zod/mini";
import { resolveLinks } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import type { Place } from "../shared/adapter";
import { readJson } from "./home";
import { geminiHome } from "./settings-files";

const Switch = z.optional(z.object({ enabled: z.optional(z.boolean()) }));
const Settings = z.object({ security: z.optional(z.object({ folderTrust: Switch })), hooksConfig: Switch });

/** The longest rule that covers the directory decides. */
function isTrusted({ directory, env }: Place): boolean {
  if (env.GEMINI_RESTRICTED_MODE === "true" || env.GEMINI_CLI_TRUST_WORKSPACE === "false") return false;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === "true") return true;
  if (readJson(`${geminiHome(env)}/settings.json`, Settings)?.security?.folderTrust?.enabled === false) return true;
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || `${geminiHome(env)}/trustedFolders.json`;
  const [rule] = Object.entries(readJson(file, z.record(z.string(), z.string())) ?? {})
    .filter(([path, level]) => {
      const folder = resolveLinks(level === "TRUST_PARENT" ? dirname(path) : path);
      return `${directory}/`.startsWith(folder.replace(/\/?$/, "/"));
    })
    .sort(([a], [b]) => b.length - a.length);
  return rule?.[1] === "TRUST_FOLDER" || rule?.[1] === "TRUST_PARENT";
}

export function pendingApproval(place: Place): string | undefined {
  if (!isTrusted(place))
    return "Gemini CLI runs no hooks until you trust this folder. Start it here, and agree when it asks.";
  const decisive = [`${place.directory}/.gemini`, geminiHome(place.env)]
    .map((folder) => `${folder}/settings.json`)
    .map((file) => ({ file, enabled: readJson(file, Settings)?.hooksConfig?.enabled }))
    .find(({ enabled }) => enabled !== undefined);
  return decisive?.enabled === false
    ? `Gemini CLI's hooks are turned off. Set hooksConfig.enabled to true in ${decisive.file}.`
    : undefined;
}
