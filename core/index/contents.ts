/** What the search index holds of one turn: its text by field, and its changes to files. */
import { renameSources } from "../../git/diff/rename-sources";
import type { Repository } from "../../git/repository/repository";
import { touchesContent } from "../../git/snapshot/compare";
import type { SnapshotEntry } from "../../git/snapshot/view";
import { ownChanges } from "../changes/turn-changes";
import type { TurnRecord } from "../model/state";
import { readTranscript } from "../store/turn-commit";
import { namedFiles, type Whereabouts } from "./named-files";

/** The parts of a turn that can be searched. A model's reasoning is left out, so no search can show it. */
export const FIELDS = ["prompt", "reply", "tool", "path"] as const;
export type Field = (typeof FIELDS)[number];
export type Texts = Record<Field, string>;

/** What people and agents said, and the paths that changed. It ranks above what tools printed. */
export const SAID_FIELDS = ["prompt", "reply", "path"] as const;
export type SaidTexts = Pick<Texts, (typeof SAID_FIELDS)[number]>;

/** `before` and `after` are blob ids. Neither is set if someone other than the turn may have made the change. */
export interface FileChange {
  path: string;
  /** The file's old name, if the turn renamed it. */
  source?: string;
  before?: string;
  after?: string;
}

/** Equal for records with the same conversation and changes, such as a turn's and its copy's in a fork. */
export function contentKey({ spans, part }: TurnRecord): string {
  return [...spans.map(({ commit }) => commit), part ?? ""].join(" ");
}

/** Normalises both indexed text and queries, so that `é` is found whether it is one code point or two. */
export function searchable(text: string): string {
  return text.toWellFormed().normalize().replaceAll("\0", " ");
}

/** The values in a tool's input. Its JSON would not do, since JSON escapes the quotes and line ends searched for. */
function valuesIn(input: unknown): string[] {
  if (input === undefined || input === null) return [];
  return typeof input === "object" ? Object.values(input).flatMap(valuesIn) : [String(input)];
}

function changesOf(repository: Repository, turn: TurnRecord): FileChange[] {
  const { changes, unknown } = ownChanges(repository.objects, turn);
  const own = changes.filter(touchesContent);
  const sources = renameSources(repository.objects, own);
  const blob = (entry: SnapshotEntry | undefined) => entry?.id || undefined;
  return [
    ...own.map((change) => {
      const source = sources.get(change);
      return { path: change.path, source: source?.path, before: blob((source ?? change).from), after: blob(change.to) };
    }),
    ...unknown.map((path) => ({ path })),
  ];
}

export interface Contents {
  texts: Texts;
  changes: FileChange[];
  /** For an imported turn, the files that its tools wrote. */
  named: string[];
}

export function contentsOf(repository: Repository, turn: TurnRecord, whereabouts: () => Whereabouts): Contents {
  const { prompt, items, subAgents = [], error } = readTranscript(repository.objects, turn);
  const delegated = subAgents.flatMap((log) => log.items);
  const changes = changesOf(repository, turn);
  const named = turn.imported === undefined ? [] : namedFiles([...items, ...delegated], whereabouts());
  const parts: Record<Field, string[]> = {
    prompt: [prompt],
    reply: [],
    tool: [],
    path: [...changes.map(({ path }) => path), ...named],
  };
  // A sub-agent's task is no prompt of the user's, and the call that gave it holds it too.
  for (const { kind, text, tool, subAgent } of [...items, ...delegated.filter(({ kind }) => kind !== "user_message")]) {
    if (kind === "tool")
      parts.tool.push([tool?.name, ...valuesIn(tool?.input)].join(" "), text, subAgent?.result ?? "");
    else if (kind === "user_message") parts.prompt.push(text);
    else if (kind !== "reasoning") parts.reply.push(text, subAgent?.result ?? "");
  }
  if (error) parts.reply.push(error.message);
  const joined = (field: Field) => searchable([...new Set(parts[field])].filter(Boolean).join("\n"));
  return {
    texts: {
      prompt: joined("prompt"),
      reply: joined("reply"),
      tool: Bun.stripANSI(joined("tool")),
      path: joined("path"),
    },
    changes,
    named,
  };
}
