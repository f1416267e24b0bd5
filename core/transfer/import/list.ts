import { withinDepth } from "../../agents/shared/logs/refusals";
import { preview } from "../../base/text";
import { withoutSecrets } from "../../secrets/unnumbered";
import type { Workspace } from "../../store/workspace";
import { importedTurns, KnownSessions, storedName } from "./known-sessions";
import { type Failure, type Survey, survey } from "./survey";
import { importedPrompt } from "./turn-writer";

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

export function listLogs(workspace: Workspace, plan: Survey): { logs: ListedLog[]; failures: Failure[] } {
  const known = new KnownSessions(workspace.repository);
  const logs: ListedLog[] = [];
  const failures = survey(workspace, plan, ({ name, modifiedAt, log, origin }) => {
    const [recorded, imported] = [known.recordedFrom(origin), known.importedFrom(origin)];
    const isDeleted = known.isDeleted(origin);
    const held = importedTurns(imported);
    const [first] = log.turns;
    const firstPrompt = () => {
      const [stretch] = first?.read() ?? [];
      return first && stretch ? importedPrompt(first, stretch.conversation.items) : "";
    };
    logs.push({
      source: name,
      agent: origin.format,
      modifiedAt: Math.round(modifiedAt),
      title: preview(withoutSecrets(log.title ?? withinDepth(name, first?.line, firstPrompt))),
      turns: log.turns.length,
      newTurns:
        recorded || (isDeleted && !plan.withDeleted)
          ? 0
          : log.turns.filter(({ key }) => !held.has(storedName(key))).length,
      state: recorded ? "recorded" : imported ? "imported" : isDeleted ? "deleted" : "new",
      session: (recorded ?? imported)?.id ?? null,
    });
  });
  return { logs, failures };
}
