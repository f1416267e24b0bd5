import { damaged } from "../../git/base/errors";
import { sessionSummaries } from "../index/summaries";
import type { Journal } from "../store/journal";
import { entriesOf, type SessionEntry } from "./entry";

export interface SessionDetails extends SessionEntry {
  /** For a fork, the number of the newest turn that it inherited from its parent. */
  atTurn?: number;
  forks: string[];
  readOnly: boolean;
  importedFrom?: string;
  /** The session was restored after its settle rules were set, so the rules no longer apply. */
  rulesSuspended: boolean;
  notes: { text: string; version: number };
}

export async function describeSession(journal: Journal): Promise<SessionDetails> {
  const { id, state, repository } = journal;
  const { sessions } = sessionSummaries(repository);
  const [entry] = await entriesOf(
    repository,
    sessions.filter((it) => it.id === id),
  );
  if (!entry) throw damaged(`The turns of session ${id} cannot be read.`);
  return {
    ...entry,
    atTurn: state.parent?.atTurn,
    forks: sessions.filter((it) => it.state.parent?.session === id).map((it) => it.id),
    readOnly: state.readOnly ?? false,
    importedFrom: state.origin?.format,
    rulesSuspended: Boolean(state.settleRules && state.wasRestored),
    notes: { text: journal.notes(), version: state.notes?.version ?? 0 },
  };
}

export interface SessionJson extends SessionDetails {
  /** The same as `id`, under the name that the other commands use. */
  session: string;
  /** A model's recap. No query asks a model, so `session show --summary` adds this itself. */
  summary?: string;
}

export async function querySession(journal: Journal): Promise<SessionJson> {
  return { session: journal.id, ...(await describeSession(journal)) };
}
