/** The GitHub Actions workflow that `init --ci` writes. It is the project's to edit and commit. */

import { lstatIfPresent, readIfPresent, replaceFile, resolveLinks } from "../../git/base/disk";
import { isWithin } from "../../git/base/paths";
import { discover } from "../../git/repository/discovery";
import template from "../../templates/ci-workflow.txt" with { type: "text" };
import { UserError } from "../base/errors";
import type { Host } from "../store/workspace";

export const WORKFLOW_PATH = ".github/workflows/mendcode.yml";

export interface WorkflowCommands {
  exec?: string;
  setup?: string;
}

export function workflowText({ exec = "", setup = "" }: WorkflowCommands): string {
  // A JSON string is a YAML string too.
  return template.replace(
    /\b(CHECK|SETUP): ""/g,
    (_, name) => `${name}: ${JSON.stringify(name === "CHECK" ? exec : setup)}`,
  );
}

/** Returns whether the file changed. */
export function writeWorkflow({ cwd, env }: Host, text: string, force: boolean): boolean {
  const location = discover(cwd, env);
  if (!location || location.isPrivate)
    throw new UserError("invalid_input", "This folder is no git repository.", "Run `git init` first.");
  const { root } = location;
  const file = `${root}/${WORKFLOW_PATH}`;
  if (!isWithin(resolveLinks(file), root))
    throw new UserError("invalid_input", `${WORKFLOW_PATH} leads out of the project.`, "Remove the link on its way.");
  if (readIfPresent(file)?.toString() === text) return false;
  if (lstatIfPresent(file) && !force) {
    const hint = "See the new one with --dry-run, or replace it with --force.";
    throw new UserError("conflict", `${WORKFLOW_PATH} is already there, and differs.`, hint);
  }
  replaceFile(file, text);
  return true;
}
