/** The changes that turns themselves made to files, from the search index. */
import type { Database } from "bun:sqlite";
import { fromByteString, toByteString } from "../../git/base/paths";

export interface Author {
  session: string;
  turn: number;
  turnId: string;
  at: number;
  agent: string;
  preview: string;
}

export interface Edit {
  author: Author;
  endedAt: number;
  turnCommit: string;
  /** The session that made it, and the forks that inherited it. */
  sessions: string[];
  path: string;
  /** The file's name before the edit. It differs from `path` only for a rename. */
  source: string;
  /** Blob ids. Null where the file did not exist. */
  before: string | null;
  after: string | null;
}

/** All of one path's edits, in lists that are oldest first. */
export interface PathHistory {
  /** By the blob that the edit left. */
  byResult: Map<string | null, Edit[]>;
  bySession: Map<string, Edit[]>;
  all: Edit[];
  formerNames: string[];
}

type Row = Author & Omit<Edit, "author" | "sessions"> & { undone: number };

/** A merge turn is skipped while the merged fork exists, so that the fork's own turns are credited. */
const EDITS = `
  SELECT session, number AS turn, turnId, at, agent, preview, endedAt, turnCommit, undone,
    path, coalesce(source, path) AS source, before, after
  FROM changes JOIN turns USING (content)
  WHERE path = ? AND (before IS NOT after OR source IS NOT NULL)
    AND (merged IS NULL OR merged NOT IN (SELECT id FROM sessions))
  ORDER BY at, number, inherited, position`;

export class EditLog {
  private readonly histories = new Map<string, PathHistory>();
  private knownPaths: string[] | undefined;

  constructor(
    private readonly database: Database,
    private readonly hasUndone = false,
    private readonly rows = new Map<string, Row[]>(),
  ) {}

  /** The same with the undone turns' edits. A commit goes on holding a turn's lines after the turn is undone. */
  withUndone(): EditLog {
    return new EditLog(this.database, true, this.rows);
  }

  of(path: string): PathHistory {
    const history = this.histories.get(path) ?? this.read(path);
    this.histories.set(path, history);
    return history;
  }

  /** Every path that a turn has written, the latest first. */
  paths(): string[] {
    this.knownPaths ??= this.database
      .query<{ path: string }, []>("SELECT path FROM changes GROUP BY path ORDER BY max(content) DESC")
      .all()
      .map(({ path }) => fromByteString(path));
    return this.knownPaths;
  }

  private read(path: string): PathHistory {
    const edits = new Map<string, Edit>();
    const bySession = new Map<string, Edit[]>();
    const rows = this.rows.getOrInsertComputed(path, () =>
      this.database.query<Row, [string]>(EDITS).all(toByteString(path)),
    );
    for (const {
      session,
      turn,
      turnId,
      at,
      agent,
      preview,
      endedAt,
      turnCommit,
      source,
      before,
      after,
      undone,
    } of rows) {
      if (undone && !this.hasUndone) continue;
      const author = { session, turn, turnId, at, agent, preview };
      const key = `${turnCommit} ${before} ${after}`;
      const edit = edits.get(key) ?? {
        author,
        endedAt,
        turnCommit,
        sessions: [],
        path,
        source: fromByteString(source),
        before,
        after,
      };
      edits.set(key, edit);
      edit.sessions.push(author.session);
      const sessionEdits = bySession.get(author.session) ?? [];
      sessionEdits.push(edit);
      bySession.set(author.session, sessionEdits);
    }
    const sources = new Set(edits.values().map(({ source }) => source));
    return {
      byResult: Map.groupBy(edits.values(), ({ after }) => after),
      bySession,
      all: [...edits.values()],
      formerNames: [...sources].filter((source) => source !== path),
    };
  }
}
