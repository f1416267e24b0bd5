import { parseShallow } from "../../../git/base/nesting";
import { isWithin, lineage, parentPath } from "../../../git/base/paths";
import { prettyJson } from "../../../git/base/stored-json";
import { type Commit, writeCommit } from "../../../git/objects/commit";
import type { ObjectStore } from "../../../git/objects/store";
import {
  blobEntry,
  editTree,
  FOLDER,
  folderEntry,
  readTree,
  type Tree,
  type TreeEntry,
  TreeReader,
  writeTree,
} from "../../../git/objects/tree";
import { type Snapshot, snapshotEntries, writeMeta } from "../../../git/snapshot/snapshot";
import { readMeta, snapshotOf } from "../../../git/snapshot/view";
import { UserError } from "../../base/errors";
import { storageKey } from "../../model/transcript";
import { decodeRows, EDITS_FILE, encodeRows, mapRecordedText, SPAN_FILES, subjectFor } from "../../store/commit-format";
import { CommitRewriter } from "../../store/commit-rewriter";
import { isChain, mapSteps } from "../../store/steps";
import { readTranscriptAt } from "../../store/turn-commit";
import { CallBlanker, scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

/** Writes a session's commits and steps again without what is purged. One that held none of it keeps its id. */
export class CommitPurger {
  /** The blobs that were taken out, or replaced. */
  readonly removed = new Set<string>();
  /** The paths of the removed blobs, and the paths that hold the text in their name. */
  readonly files = new Set<string>();
  /** The commits that were replaced. */
  readonly replaced = new Set<string>();
  readonly changedTurns = new Set<string>();
  private readonly rewriter: CommitRewriter;
  /** What each blob, tree and snapshot's metadata has become. */
  private readonly rewritten = new Map<string, string>();
  private readonly calls: CallBlanker;

  constructor(
    private readonly objects: ObjectStore,
    private readonly scrubber: Scrubber,
  ) {
    this.calls = new CallBlanker(scrubber);
    this.rewriter = new CommitRewriter(objects, (id, old, parents) => this.rewriteCommit(id, old, parents));
  }

  /** The commit that replaces `id`. Its ancestors are purged first. */
  readonly commit = (id: string): string => this.rewriter.rewrite(id);

  /** The steps that replace these. */
  readonly steps = (id: string): string => {
    const { objects, scrubber } = this;
    if (isChain(objects, id)) return this.commit(id);
    return this.once(`steps ${id}`, () =>
      mapSteps(objects, id, { snapshot: (old) => this.snapshot(old), note: (old) => scrubJson(scrubber, old) }),
    );
  };

  blob(id: string, path: string): string {
    if (!this.scrubber.hasTexts) return id;
    const result = this.once(id, () => {
      const content = this.objects.read(id, "blob");
      return this.scrubber.isIn(content) ? this.objects.write("blob", this.scrubber.bytes(content)) : id;
    });
    if (result !== id) this.forget(id, path);
    return result;
  }

  /** Notes that an entry, and all below it, is no longer in the history. */
  remove({ mode, id }: TreeEntry, path: string): void {
    if (mode !== FOLDER) this.forget(id, path);
    else for (const [name, entry] of readTree(this.objects, id)) this.remove(entry, `${path}/${name}`);
  }

  private forget(id: string, path: string): void {
    this.removed.add(id);
    this.files.add(path);
  }

  private once(key: string, rewrite: () => string): string {
    const result = this.rewritten.get(key) ?? rewrite();
    this.rewritten.set(key, result);
    return result;
  }

  private rewriteCommit(id: string, commit: Commit, parents: string[]): string {
    const { objects, scrubber } = this;
    const tree = readTree(objects, commit.tree);
    const prompt = tree.has(SPAN_FILES.transcript) ? this.rewriteConversation(id, tree) : undefined;
    const edits = tree.get(EDITS_FILE);
    if (edits) {
      const note = scrubJson(scrubber, parseShallow(objects.read(edits.id, "blob").toString()));
      tree.set(EDITS_FILE, blobEntry(objects.write("blob", prettyJson(note))));
    }
    for (const [name, entry] of snapshotEntries(this.snapshot(snapshotOf(objects, id)))) tree.set(name, entry);
    const message = mapRecordedText(commit.message, {
      // The subject is the prompt's first line, which may hold only the first line of the purged text. So it is made
      // again from the purged prompt.
      subject: (old) => scrubber.text(prompt?.trim() ? subjectFor(prompt) : old, true),
      trailer: (value) => scrubber.text(value),
      json: (value) => scrubJson(scrubber, value),
    });
    const result = writeCommit(objects, { ...commit, tree: writeTree(objects, tree), parents, message });
    if (result !== id) this.replaced.add(id);
    return result;
  }

  /** Returns the prompt, if it changed. */
  private rewriteConversation(commit: string, tree: Tree): string | undefined {
    const { objects, scrubber } = this;
    const before = readTranscriptAt(objects, commit);
    const { turnId } = before;
    const after = scrubJson(scrubber, this.calls.transcript(before));
    const replace = (name: string, text: string) => {
      this.changedTurns.add(turnId);
      tree.set(name, blobEntry(objects.write("blob", text)));
    };
    if (!Bun.deepEquals(after, before)) replace(SPAN_FILES.transcript, prettyJson(after));
    const native = tree.get(SPAN_FILES.nativeRows);
    const rows = native ? decodeRows(objects.read(native.id, "blob")) : [];
    const scrubbed = scrubJson(scrubber, rows);
    const dropsRows = native !== undefined && this.calls.dropsRows(turnId, rows);
    if (dropsRows) {
      this.changedTurns.add(turnId);
      tree.delete(SPAN_FILES.nativeRows);
    } else if (!Bun.deepEquals(scrubbed, rows)) replace(SPAN_FILES.nativeRows, encodeRows(scrubbed));
    const attachments = tree.get(SPAN_FILES.attachments);
    const prompt = after.prompt === before.prompt ? undefined : after.prompt;
    if (!attachments) return prompt;
    const listed = ({ items }: typeof before) =>
      new Set(items.flatMap((item) => item.attachments?.map(storageKey) ?? []));
    // A picture that was mentioned by its path is in no item, and goes with the rows that name it.
    const droppedRows = dropsRows ? encodeRows(rows) : "";
    const inRows = [...readTree(objects, attachments.id).keys()].filter((name) => droppedRows.includes(name));
    const unused = listed(before).union(new Set(inRows)).difference(listed(after));
    const dropped = Array.from(unused, (name) => [name, undefined] as const);
    tree.set(
      SPAN_FILES.attachments,
      folderEntry(this.tree(editTree(objects, attachments.id, dropped), `${SPAN_FILES.attachments}/`)),
    );
    return prompt;
  }

  /** A purged path becomes an uncaptured one, so that undo leaves it alone and never takes it for absent. */
  private snapshot({ files, meta }: Snapshot): Snapshot {
    const { objects, scrubber } = this;
    const trees = new TreeReader(objects);
    const present = scrubber.paths.filter((path) => {
      const entry = trees.find(files, path);
      if (entry) this.remove(entry, path);
      return entry !== undefined;
    });
    const kept =
      present.length > 0
        ? editTree(
            objects,
            files,
            present.map((path) => [path, undefined]),
          )
        : files;
    const emptied = present
      .flatMap((path) => [...lineage(parentPath(path))])
      .filter((folder) => !trees.find(kept, folder));
    const rewriteMeta = () => {
      const { defaults, ...recorded } = readMeta(objects, meta);
      const stays = (path: string) => !present.some((gone) => isWithin(path, gone));
      const next = scrubJson(scrubber, {
        uncaptured: [
          ...recorded.uncaptured.filter(({ path }) => stays(path)),
          ...present.map((path) => ({ path, reason: "purged" })),
        ],
        emptyFolders: [...new Set([...recorded.emptyFolders, ...emptied])].filter(stays).sort(),
        repositories: recorded.repositories.filter(stays),
        permissions: recorded.permissions.filter(({ path }) => stays(path)),
      });
      return Bun.deepEquals(next, recorded) ? meta : writeMeta(objects, defaults, next);
    };
    return { files: this.tree(kept, ""), meta: this.once(JSON.stringify([meta, present, emptied]), rewriteMeta) };
  }

  private tree(id: string, prefix: string): string {
    if (!this.scrubber.hasTexts) return id;
    return this.once(id, () => {
      const entries = Array.from(readTree(this.objects, id), ([name, { mode, id: child }]): [string, TreeEntry] => {
        const path = prefix + name;
        if (this.scrubber.name(name) !== name) this.files.add(path);
        return [
          this.scrubber.name(name),
          { mode, id: mode === FOLDER ? this.tree(child, `${path}/`) : this.blob(child, path) },
        ];
      });
      const tree = new Map(entries);
      if (tree.size === entries.length) return writeTree(this.objects, tree);
      throw new UserError(
        "invalid_input",
        `Two files in ${this.scrubber.name(prefix) || "the top folder"} would get the same name. Nothing was changed.`,
        "Purge the one that has the text in its name by its path first.",
      );
    });
  }
}
