/** The GitHub Actions workflow that `init --ci` writes. It is the project's to edit and commit. */

import { lstatIfPresent, readIfPresent, replaceFile, resolveLinks } from "../../git/base/disk";
import { isWithin } from "../../git/base/paths";
import { discover } from "../../git/repository/discovery";
import template from "../../templates/ci-workflow.txt" with { type: "text" };
import { UserError } from "../base/errors";
import { sha256 } from "../model/fingerprint";
import type { Host } from "../store/workspace";

export const WORKFLOW_PATH = ".github/workflows/mendcode.yml";

export interface WorkflowSettings {
  exec?: string;
  setup?: string;
  /** Where to install mendcode from. Without it, the workflow reads a repository variable. */
  source?: string;
}

/** The URL as the workflow gives it to npm, after `git+`. */
function checkedSource(given: string): string {
  const source = given.trim().replace(/^git\+/, "");
  const url = URL.parse(source);
  if (url?.username || url?.password) {
    const hint = "The workflow is committed, so give a URL that anyone can read.";
    throw new UserError("invalid_input", "--source holds a user name or a password.", hint);
  }
  // GitHub would evaluate an expression in braces.
  if (url && source.startsWith("https://") && !/[\s{}]/.test(source)) return source;
  const hint = "Give one such as https://example.com/mendcode.git#v1, which a runner can read without a key.";
  throw new UserError("invalid_input", `"${given}" is not an https git URL.`, hint);
}

export function workflowText({ exec = "", setup = "", source }: WorkflowSettings): string {
  const values: Record<string, string | undefined> = {
    CHECK: exec,
    SETUP: setup,
    SOURCE: source === undefined ? undefined : checkedSource(source),
  };
  // A JSON string is a YAML string too.
  return template.replace(/(?<=^ +)(CHECK|SETUP|SOURCE): .*/gm, (line, name) =>
    values[name] === undefined ? line : `${name}: ${JSON.stringify(values[name])}`,
  );
}

const COMMAND_LINES = /(CHECK|SETUP): ".*/g;
/** Of the workflow that 0.1.0 wrote, without its `COMMAND_LINES`. */
const RELEASED_HASH = "365c954c10f32e9561445f9102d6d23a77ddc209be12b4a728316cc25c96e690";

/** Whether a release wrote `old` with the same commands, and nobody has edited it. Replacing it then loses nothing. */
function isEarlierVersion(old: string, text: string): boolean {
  const hasSameCommands = Bun.deepEquals(old.match(COMMAND_LINES), text.match(COMMAND_LINES));
  return hasSameCommands && sha256(old.replace(COMMAND_LINES, "")) === RELEASED_HASH;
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
  const old = readIfPresent(file)?.toString() ?? "";
  if (old === text) return false;
  if (lstatIfPresent(file) && !force && !isEarlierVersion(old, text)) {
    const hint = "See the new one with --dry-run, or replace it with --force.";
    throw new UserError("conflict", `${WORKFLOW_PATH} is already there, and differs.`, hint);
  }
  replaceFile(file, text);
  return true;
}
