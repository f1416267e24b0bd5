/** The turns behind a commit, a range of commits, or a line. */

import { matchSameMeaning } from "../../git/diff/reformatted";
import { type CommitSpan, resolveSpan } from "../../git/history/committed-diff";
import type { Repository } from "../../git/repository/repository";
import { UserError, unlessDamaged } from "../base/errors";
import type { Progress } from "../base/progress";
import { type BlameOptions, linesToTrace } from "../blame/blame";
import { authorsOf, type Share } from "../blame/commit-authors";
import { type Author, EditLog } from "../blame/edits";
import { traceSources } from "../blame/sources";
import { Tracer } from "../blame/trace";
import { readIndex } from "../index/turn-index";
import { titleOf } from "../model/state";
import { lastReplyIn } from "../model/transcript";
import { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";

const MAX_LINES = 200;

export interface WhyTurn extends Author, Pick<Share, "lines" | "removed"> {
  /** The session's. */
  title: string;
  files: string[];
  /** Only for a line. */
  prompt?: string;
  reply?: string;
}

export interface WhyJson {
  /** Newest first. */
  turns: WhyTurn[];
  /** How many of the lines no turn wrote. */
  unattributed: number;
  /** Only for a commit: the turns whose whole change to one of its files was a reformatting. */
  reformattedBy?: WhyTurn[];
  /** Only for lines: the lines themselves. */
  text?: string[];
}

export interface Why {
  json: WhyJson;
  /** The ids of sessions that could not be read in full. */
  unreadable: string[];
}

function turnsJson(repository: Repository, shares: readonly Share[], withConversation: boolean): WhyTurn[] {
  const journals = new Map<string, Journal | undefined>();
  return shares.map(({ author, lines, removed, files }) => {
    const journal = journals.getOrInsertComputed(author.session, (id) =>
      unlessDamaged(() => Journal.open(repository, id)),
    );
    const record = withConversation ? journal?.turn(author.turn) : undefined;
    const transcript = record && readTranscript(repository.objects, record);
    return {
      ...author,
      title: journal ? titleOf(journal.state) : "",
      lines,
      removed,
      files: [...files],
      prompt: transcript?.prompt,
      reply: transcript && lastReplyIn(transcript.items),
    };
  });
}

export function requireSpan(repository: Repository, revision: string): CommitSpan {
  const span = resolveSpan(repository, revision);
  if (!span) {
    const hint = "Name a commit, a range such as main..HEAD, or a line such as src/app.ts:42.";
    throw new UserError("not_found", `Git knows no revision "${revision}".`, hint);
  }
  if (span.base && !repository.objects.has(span.base)) {
    const hint = "Run `git fetch --deepen 1`, or `git fetch --unshallow`.";
    throw new UserError("not_found", `This clone lacks the commit before ${revision}.`, hint);
  }
  return span;
}

export function whyCommit(repository: Repository, revision: string, progress?: Progress): Why {
  const span = requireSpan(repository, revision);
  const { shares, formatters, unattributed, unreadable } = readIndex(repository, { progress }, (database) =>
    authorsOf(repository, database, span),
  );
  const reformattedBy = formatters.length > 0 ? turnsJson(repository, formatters, false) : undefined;
  return { json: { turns: turnsJson(repository, shares, false), unattributed, reformattedBy }, unreadable };
}

/** Every turn that wrote or rewrote these lines of a file on disk. A line is unattributed if none did so last. */
export function whyLines(repository: Repository, path: string, range: BlameOptions["range"], progress?: Progress): Why {
  const { file, wanted } = linesToTrace(repository, path, range);
  if (wanted.length > MAX_LINES)
    throw new UserError("too_large", `That is over ${MAX_LINES} lines.`, "Name fewer, or use `mendcode blame`.");
  const { shares, unattributed, unreadable } = readIndex(repository, { progress }, (database) => {
    const sources = traceSources(repository, new EditLog(database));
    const written = new Tracer(sources, { match: matchSameMeaning }).trace(file, wanted);
    const tracer = new Tracer(sources, { match: matchSameMeaning, followsHandEdits: true });
    const byTurn = new Map<string, Share>();
    for (const line of wanted) {
      const authors = new Map(tracer.chain(file, line).map(({ author }) => [author.turnId, author]));
      for (const [turnId, author] of authors)
        byTurn.getOrInsert(turnId, { author, lines: 0, removed: 0, files: new Set([path]) }).lines++;
    }
    const shares = [...byTurn.values()].sort((a, b) => b.author.at - a.author.at);
    return { shares, unattributed: wanted.length - written.size };
  });
  const text = wanted.map((at) => Buffer.from(file.lines[at] ?? "", "latin1").toString());
  return { json: { turns: turnsJson(repository, shares, true), unattributed, text }, unreadable };
}
