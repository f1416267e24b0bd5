/** What `import` prints with `--json`. */

import type { UserError } from "../../base/errors";
import type { Failure } from "../../logs/survey";
import type { ImportReport } from "./import";
import type { ListedLog } from "./list";

export interface ImportFailureJson extends Pick<UserError, "code" | "message" | "hint"> {
  source: string;
}

function failuresJson(failures: readonly Failure[]): ImportFailureJson[] {
  return failures.map(({ source, error: { code, message, hint } }) => ({ source, code, message, hint }));
}

export interface ImportJson extends Omit<ImportReport, "failures"> {
  failures: ImportFailureJson[];
}

export function importJson(report: ImportReport): ImportJson {
  return { ...report, failures: failuresJson(report.failures) };
}

export interface LogListJson {
  logs: ListedLog[];
  failures: ImportFailureJson[];
}

export function logListJson(logs: ListedLog[], failures: readonly Failure[]): LogListJson {
  return { logs, failures: failuresJson(failures) };
}
