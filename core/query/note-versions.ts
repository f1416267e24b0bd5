/** Every text that a session's notes have had. They are read from the journal's events. */
import * as is from "../../git/base/schema";
import { UserError } from "../base/errors";
import type { Journal } from "../store/journal";
import { walkJournal } from "../store/journal-events";
import { type NotesJson, queryNotes } from "./attached";

const Written = is.object({ at: is.number(), text: is.string() });

export interface NoteVersion extends is.Infer<typeof Written> {
  version: number;
}

/** What `session notes --history` prints with `--json`. */
export interface NoteHistoryJson {
  session: string;
  /** Newest first. */
  versions: NoteVersion[];
}

/** Newest first. The journal is read only as far back as the versions that are asked for. */
function* noteVersions({ repository, state, tip }: Journal): Generator<NoteVersion> {
  let version = state.notes?.version ?? 0;
  if (!tip || version === 0) return;
  for (const commit of walkJournal(repository.objects, tip)) {
    for (const event of commit.events().reverse()) {
      const written = event.type === "notes_written" ? Written.safeParse(event).data : undefined;
      if (written) yield { version: version--, at: written.at, text: written.text };
      if (version === 0) return;
    }
  }
}

export function queryNoteHistory(journal: Journal): NoteHistoryJson {
  return { session: journal.id, versions: [...noteVersions(journal)] };
}

/** Version 0 is the empty text with which notes begin. */
export function queryNotesAt(journal: Journal, version: number): NotesJson {
  const latest = queryNotes(journal);
  if (version === 0) return { ...latest, text: "", version };
  const found = version <= latest.version && noteVersions(journal).find((it) => it.version === version);
  if (found) return { ...latest, text: found.text, version };
  throw new UserError(
    "not_found",
    `The notes of session ${journal.id} have no version ${version}: they are at version ${latest.version}.`,
    "`mendcode session notes --history` lists the versions.",
  );
}
