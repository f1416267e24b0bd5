import { damaged } from "../../git/base/errors";
import { parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { blobEntry, folderEntry, readTree, type TreeEntry, TreeReader, writeTree } from "../../git/objects/tree";
import { type Snapshot, snapshotEntries } from "../../git/snapshot/snapshot";
import { preview } from "../base/text";
import type { Attachment } from "../model/attachment";
import { currentSpans, type TurnRecord, wholeTranscript } from "../model/state";
import { Transcript } from "../model/transcript";
import type { Journal } from "./journal";

export interface SessionCommit {
  parent: string | undefined;
  /** The second parent of a merge. */
  merged?: string;
  at: number;
  subject: string;
  /** Without the `Mendcode-` prefix. Undefined values are left out. */
  trailers: Record<string, string | number | undefined>;
  snapshot: Snapshot;
  transcript?: Transcript;
  native?: readonly unknown[];
  attachments?: readonly Attachment[];
}

export function writeSessionCommit(objects: ObjectStore, commit: SessionCommit): string {
  const { parent, at, snapshot, transcript, native = [], attachments = [] } = commit;
  const file = (name: string, content: Buffer | string): [string, TreeEntry] => [
    name,
    blobEntry(objects.write("blob", content)),
  ];
  const entries = snapshotEntries(snapshot);
  if (transcript) entries.push(file("turn.json", prettyJson(transcript)));
  if (native.length > 0) entries.push(file("native.jsonl", native.map((row) => `${JSON.stringify(row)}\n`).join("")));
  if (attachments.length > 0) {
    entries.push([
      "attachments",
      folderEntry(writeTree(objects, new Map(attachments.map(({ name, content }) => file(name, content))))),
    ]);
  }
  // Recorded text is flattened to one line wherever it enters the message, so it cannot pose as a trailer.
  const trailers = Object.entries(commit.trailers).flatMap(([key, value]) =>
    value === undefined ? [] : [`Mendcode-${key}: ${preview(String(value), 250)}`],
  );
  const subject = preview(commit.subject.trimStart().split(/[\r\n]/, 1)[0] ?? "") || "(no prompt)";
  const message = `${subject}\n\n${trailers.join("\n")}`;
  return writeCommit(objects, {
    tree: writeTree(objects, entries),
    parents: [parent, commit.merged].filter((id) => id !== undefined),
    at,
    message,
  });
}

export function readTranscriptAt(objects: ObjectStore, commit: string): Transcript {
  const blob = readTree(objects, readCommit(objects, commit).tree).get("turn.json");
  if (!blob) throw damaged(`The commit ${commit} holds no transcript.`);
  return parseStored(Transcript, objects.read(blob.id, "blob"), `The transcript in ${commit}`);
}

/** The agent's own rows for a turn, as last revised. */
export function readNativeRows(objects: ObjectStore, turn: TurnRecord): unknown[] {
  return currentSpans(turn).flatMap(({ commit }) => {
    const blob = readTree(objects, readCommit(objects, commit).tree).get("native.jsonl");
    const lines = blob ? objects.read(blob.id, "blob").toString().trimEnd().split("\n") : [];
    return lines.map((line): unknown => JSON.parse(line));
  });
}

export function readTranscript(objects: ObjectStore, turn: TurnRecord): Transcript {
  return wholeTranscript(turn, (commit) => readTranscriptAt(objects, commit));
}

export function readPrompt({ repository }: Journal, turn: TurnRecord | undefined): string {
  return turn ? readTranscript(repository.objects, turn).prompt : "";
}

/** An image or document that a turn holds under this name, in its own commit or a later one. */
export function readAttachment(objects: ObjectStore, { spans }: TurnRecord, name: string): Buffer | undefined {
  const trees = new TreeReader(objects);
  for (const { commit } of spans) {
    const entry = trees.find(readCommit(objects, commit).tree, `attachments/${name}`);
    if (entry) return objects.read(entry.id, "blob");
  }
  return undefined;
}
