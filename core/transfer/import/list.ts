import { withinDepth } from "../../agents/shared/logs/refusals";
import { importedTurns, KnownSessions, storedName } from "../../logs/known-sessions";
import { type Failure, type Survey, survey } from "../../logs/survey";
import { firstWordsOf } from "../../logs/title";
import type { ImportSource } from "../../model/state";
import { previewOfTurn } from "../../model/turn-preview";
import { withoutSecrets } from "../../secrets/unnumbered";
import { knownSecrets } from "../../store/known-secrets";
import type { Workspace } from "../../store/workspace";

export interface ListedLog {
  source: string;
  agent: string;
  modifiedAt: number;
  title: string;
  turns: number;
  /** How many turns `--all` would add. */
  newTurns: number;
  state: "new" | "imported" | "recorded" | "deleted";
  session: string | null;
}

function stateOf(known: KnownSessions, importSource: ImportSource): ListedLog["state"] {
  if (known.recordedFrom(importSource)) return "recorded";
  if (known.importedFrom(importSource)) return "imported";
  return known.isDeleted(importSource) ? "deleted" : "new";
}

export function listLogs(workspace: Workspace, plan: Survey): { logs: ListedLog[]; failures: Failure[] } {
  const known = new KnownSessions(workspace.repository);
  const secrets = knownSecrets(workspace.repository);
  const logs: ListedLog[] = [];
  const failures = survey(workspace, plan, ({ name, modifiedAt, log, importSource }) => {
    const recorded = known.recordedFrom(importSource);
    const imported = known.importedFrom(importSource);
    const isDeleted = known.isDeleted(importSource);
    const held = importedTurns(imported);
    const title = log.title ?? withinDepth(name, log.turns[0]?.line, () => firstWordsOf(log))?.prompt;
    logs.push({
      source: name,
      agent: importSource.format,
      modifiedAt: Math.round(modifiedAt),
      title: previewOfTurn(withoutSecrets(title ?? "", secrets), []),
      turns: log.turns.length,
      newTurns:
        recorded || (isDeleted && !plan.withDeleted)
          ? 0
          : log.turns.filter(({ key }) => !held.has(storedName(key))).length,
      state: stateOf(known, importSource),
      session: (recorded ?? imported)?.id ?? null,
    });
  });
  return { logs, failures };
}
