import { damaged } from "../../git/errors";
import { sessionSummaries } from "../index/summaries";
import type { Journal } from "../store/journal";
import { entriesOf, type SessionEntry } from "./entry";

export interface SessionDetails extends SessionEntry {
  /** The newest turn that it inherited from its parent. */
  atTurn?: number;
  forks: string[];
  readOnly: boolean;
  importedFrom?: string;
  /** It was restored after its rules were set, so they no longer apply. */
  rulesSuspended: boolean;
  notes: { text: string; version: number };
}

export async function describeSession(journal: Journal): Promise<SessionDetails> {
  const { id, head, repository } = journal;
  const { sessions } = sessionSummaries(repository);
  const [entry] = await entriesOf(
    repository,
    sessions.filter((it) => it.id === id),
  );
  if (!entry) throw damaged(`The turns of session ${id} cannot be read.`);
  return {
    ...entry,
    atTurn: head.parent?.atTurn,
    forks: sessions.filter((it) => it.head.parent?.session === id).map((it) => it.id),
    readOnly: head.readOnly ?? false,
    importedFrom: head.origin?.format,
    rulesSuspended: Boolean(head.settleRules && head.wasRestored),
    notes: { text: journal.notes(), version: head.notes?.version ?? 0 },
  };
}
