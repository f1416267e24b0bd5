/** What `doctor`, `gc` and `purge` print with `--json`. */

import { version } from "../../package.json";
import type { Diagnosis, Problem } from "./doctor";
import type { Expired } from "./gc";
import type { PurgeReport } from "./purge/purge";
import type { Upgrade } from "./upgrade";

export interface ProblemJson extends Omit<Problem, "fix"> {
  fixable: boolean;
}

function problemJson({ check, message, hint, fix }: Problem): ProblemJson {
  return { check, message, hint, fixable: fix !== undefined };
}

export interface DiagnosisJson extends Omit<Diagnosis, "problems" | "fixed"> {
  ok: boolean;
  problems: ProblemJson[];
  fixed: ProblemJson[];
  versions: Diagnosis["versions"] & { mendcode: string };
}

export function diagnosisJson(diagnosis: Diagnosis): DiagnosisJson {
  const { problems, fixed, versions } = diagnosis;
  return {
    ok: problems.length === 0,
    ...diagnosis,
    problems: problems.map(problemJson),
    fixed: fixed.map(problemJson),
    versions: { mendcode: version, ...versions },
  };
}

export type GcJson = Expired &
  Partial<Upgrade> &
  ({ dryRun: true } | { packed: number; bytesBefore: number; bytesAfter: number });

export type PurgeJson = PurgeReport & { dryRun?: true };
