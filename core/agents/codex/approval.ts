/**
 * Codex runs a project's hooks only once the user has trusted the project and approved each hook. We read those
 * decisions, and never make them.
 */

import type { Environment } from "../../../git/base/environment";
import type { InstalledHook } from "../shared/command-hooks";
import { entryAtPath, fieldsOf, listOf } from "../shared/fields";
import { readConfig } from "./config";

/** What Codex saves on approval: a hash of the entry with its defaults filled in, as JSON with sorted keys. */
function approvalHash(event_name: string, { group, hookAt }: InstalledHook): string {
  const { additionalContextLimit, command, timeout, type } = fieldsOf(listOf(group.hooks)[hookAt]);
  const hooks = [{ additionalContextLimit, async: false, command, timeout, type }];
  const entry = { event_name, hooks, matcher: group.matcher };
  return `sha256:${Bun.CryptoHasher.hash("sha256", JSON.stringify(entry), "hex")}`;
}

/**
 * What the user still has to do before the hooks in `file` run. Trust in any one of a project's `folders` is enough, and
 * the user's own hooks need none.
 */
export function missingApproval(
  env: Environment,
  folders: readonly string[] | undefined,
  file: string,
  hooks: readonly InstalledHook[],
): string | undefined {
  const { path, config } = readConfig(env);
  if (!config)
    return `${path} could not be read, so it is not known whether Codex runs the hooks. Check with /hooks in Codex.`;
  const features = fieldsOf(config.features);
  if ((features.hooks ?? features.codex_hooks) === false)
    return `Hooks are turned off under [features] in ${path}. Nothing is recorded until you turn them on.`;
  const isTrusted =
    folders?.some((folder) => fieldsOf(entryAtPath(config.projects, folder)).trust_level === "trusted") ?? true;
  const isApproved = hooks.every((hook) => {
    const event = hook.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const state = fieldsOf(
      entryAtPath(fieldsOf(config.hooks).state, `${file}:${event}:${hook.groupAt}:${hook.hookAt}`),
    );
    return state.enabled !== false && state.trusted_hash === approvalHash(event, hook);
  });
  if (isTrusted && isApproved) return undefined;
  const steps = [...(isTrusted ? [] : ["trust the folder"]), ...(isApproved ? [] : ["approve the hooks (/hooks)"])];
  const risk = "Until then it skips the hooks silently, and nothing is recorded.";
  return `Start Codex ${folders ? "in this project " : ""}and ${steps.join(" and ")}. ${risk}`;
}
