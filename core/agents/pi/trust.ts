/** pi loads a project's extensions only once the user trusts its folder. This reads that decision and never makes it. */

import * as z from "zod/mini";
import { readIfPresent } from "../../../git/base/disk";
import type { Environment } from "../../../git/base/environment";
import { dirname } from "../../../git/platform/paths";
import { entryAtPath } from "../shared/fields";
import { agentFolder } from "./folders";

function readSettings(file: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(String(readIfPresent(file) ?? "{}").trim()));
  } catch {
    // What pi cannot read grants nothing.
    return {};
  }
}

/** The nearest folder with a saved decision counts, and failing that the user's default. */
export function isTrusted(directory: string, env: Environment): boolean {
  const decisions = readSettings(`${agentFolder(env)}/trust.json`);
  for (let folder = directory; ; folder = dirname(folder)) {
    const decision = entryAtPath(decisions, folder);
    if (typeof decision === "boolean") return decision;
    if (folder === dirname(folder)) break;
  }
  return readSettings(`${agentFolder(env)}/settings.json`).defaultProjectTrust === "always";
}
