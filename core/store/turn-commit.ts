/** The commits on a session's own ref: each holds a snapshot, and most hold part of a turn's conversation too. */

import { damaged } from "../../git/base/errors";
import { parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { blobEntry, folderEntry, readTree, type TreeEntry, TreeReader, writeTree } from "../../git/objects/tree";
import { type Snapshot, snapshotEntries } from "../../git/snapshot/snapshot";
import type { Attachment } from "../model/attachment";
import { currentSpans, type TurnRecord, wholeTranscript } from "../model/state";
import { Transcript } from "../model/transcript";
import {
  decodeRows,
  EDITS_FILE,
  encodeMessage,
  encodeRows,
  type SessionTrailers,
  SPAN_FILES,
  saysNoSnapshot,
} from "./commit-format";
import type { Journal } from "./journal";

export interface SessionCommit {
  parent: string | undefined;
  /** The second parent of a merge. */
  merged?: string;
  at: number;
  subject: string;
  trailers: SessionTrailers;
  snapshot: Snapshot;
  transcript?: Transcript;
  editsJson?: string;
  native?: readonly unknown[];
  attachments?: readonly Attachment[];
}

export function writeSessionCommit(objects: ObjectStore, commit: SessionCommit): string {
  const { parent, at, subject, trailers, snapshot, transcript, native = [], attachments = [] } = commit;
  const file = (name: string, content: Buffer | string): [string, TreeEntry] => [
    name,
    blobEntry(objects.write("blob", content)),
  ];
  const entries = snapshotEntries(snapshot);
  if (transcript) entries.push(file(SPAN_FILES.transcript, prettyJson(transcript)));
  if (commit.editsJson) entries.push(file(EDITS_FILE, commit.editsJson));
  if (native.length > 0) entries.push(file(SPAN_FILES.nativeRows, encodeRows(native)));
  if (attachments.length > 0) {
    entries.push([
      SPAN_FILES.attachments,
      folderEntry(writeTree(objects, new Map(attachments.map(({ name, content }) => file(name, content))))),
    ]);
  }
  return writeCommit(objects, {
    tree: writeTree(objects, entries),
    parents: [parent, commit.merged].filter((id) => id !== undefined),
    at,
    message: encodeMessage({ type: "session", subject, trailers }),
  });
}

/** False for a commit that only repeats its parent's files, as an imported turn's does. A step always has one. */
export function hasSnapshot(objects: ObjectStore, holder: string): boolean {
  return objects.find(holder)?.type === "tree" || !saysNoSnapshot(readCommit(objects, holder).message);
}

function transcriptText(objects: ObjectStore, commit: string): Buffer {
  const blob = readTree(objects, readCommit(objects, commit).tree).get(SPAN_FILES.transcript);
  if (!blob) throw damaged(`The commit ${commit} holds no transcript.`);
  return objects.read(blob.id, "blob");
}

export function readTranscriptAt(objects: ObjectStore, commit: string): Transcript {
  return parseStored(Transcript, transcriptText(objects, commit), `The transcript in ${commit}`);
}

/** Few turns have a sub-agent, and a search for the keys `subAgent` and `subAgents` is far quicker than parsing. */
export function transcriptIfAnySubAgent(objects: ObjectStore, turn: TurnRecord): Transcript | undefined {
  const hasAny = currentSpans(turn).some(({ commit }) => transcriptText(objects, commit).includes('"subAgent'));
  return hasAny ? readTranscript(objects, turn) : undefined;
}

export function readNativeRowsAt(objects: ObjectStore, commit: string): unknown[] {
  const blob = readTree(objects, readCommit(objects, commit).tree).get(SPAN_FILES.nativeRows);
  return blob ? decodeRows(objects.read(blob.id, "blob")) : [];
}

/** The agent's own rows for a turn, as last revised. */
export function readNativeRows(objects: ObjectStore, turn: TurnRecord): unknown[] {
  return currentSpans(turn).flatMap(({ commit }) => readNativeRowsAt(objects, commit));
}

export function readTranscript(objects: ObjectStore, turn: TurnRecord): Transcript {
  return wholeTranscript(turn, (commit) => readTranscriptAt(objects, commit));
}

export function readPrompt({ repository }: Journal, turn: TurnRecord | undefined): string {
  return turn ? readTranscript(repository.objects, turn).prompt : "";
}

/** An image or document that a turn holds under this `storageKey`, in its own commit or a later one. */
export function readAttachment(objects: ObjectStore, { spans }: TurnRecord, name: string): Buffer | undefined {
  const trees = new TreeReader(objects);
  for (const { commit } of spans) {
    const entry = trees.find(readCommit(objects, commit).tree, `${SPAN_FILES.attachments}/${name}`);
    if (entry) return objects.read(entry.id, "blob");
  }
  return undefined;
}
