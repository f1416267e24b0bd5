import { readCommit, writeCommit } from "../../../git/objects/commit";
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
import { isWithin, lineage, parentPath } from "../../../git/paths";
import { type Snapshot, snapshotEntries, writeMeta } from "../../../git/snapshot/snapshot";
import { readMeta, snapshotOf } from "../../../git/snapshot/view";
import { prettyJson } from "../../../git/stored-json";
import { messageBody } from "../../store/local";
import { readTranscriptAt } from "../../store/turn-commit";
import { CallBlanker, scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

/** Writes turn, step and supplement commits again without what is purged. One that held none of it keeps its id. */
export class CommitRewriter {
  /** The blobs that were taken out, or replaced. */
  readonly removed = new Set<string>();
  /** The paths at which they stood. */
  readonly files = new Set<string>();
  readonly changedTurns = new Set<string>();
  private readonly rewritten = new Map<string, string>();
  private readonly calls: CallBlanker;

  constructor(
    private readonly objects: ObjectStore,
    private readonly scrubber: Scrubber,
  ) {
    this.calls = new CallBlanker(scrubber);
  }

  commit(tip: string): string {
    // Parents first, on a stack of our own: a session's history is deeper than the call stack.
    const stack = [tip];
    for (let id = stack.at(-1); id; id = stack.at(-1)) {
      const waiting = this.rewritten.has(id)
        ? []
        : readCommit(this.objects, id).parents.filter((parent) => !this.rewritten.has(parent));
      if (waiting.length > 0) stack.push(...waiting);
      else this.once(stack.pop() ?? id, (commit) => this.rewriteCommit(commit));
    }
    return this.rewritten.get(tip) ?? tip;
  }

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
    this.files.add(this.scrubber.name(path));
  }

  private once(key: string, rewrite: (key: string) => string): string {
    const result = this.rewritten.get(key) ?? rewrite(key);
    this.rewritten.set(key, result);
    return result;
  }

  private rewriteCommit(id: string): string {
    const { objects, scrubber } = this;
    const commit = readCommit(objects, id);
    const tree = readTree(objects, commit.tree);
    if (tree.has("turn.json")) this.rewriteConversation(id, tree);
    for (const [name, entry] of snapshotEntries(this.snapshot(snapshotOf(objects, id)))) tree.set(name, entry);
    const [subject = ""] = commit.message.split("\n", 1);
    const body = messageBody(commit.message);
    const scrubbed = body.startsWith("{")
      ? JSON.stringify(scrubJson(scrubber, JSON.parse(body)))
      : body.replace(/^(Mendcode-(?:Agent|Model|Branch): )(.*)$/gm, (_, key, value) => key + scrubber.text(value));
    const parents = commit.parents.map((parent) => this.commit(parent));
    return writeCommit(objects, {
      tree: writeTree(objects, tree),
      parents,
      at: commit.at,
      message: `${scrubber.text(subject, true)}\n\n${scrubbed}`,
    });
  }

  private rewriteConversation(commit: string, tree: Tree): void {
    const { objects, scrubber } = this;
    const before = readTranscriptAt(objects, commit);
    const { turnId } = before;
    const after = scrubJson(scrubber, this.calls.transcript(before));
    const replace = (name: string, text: string) => {
      this.changedTurns.add(turnId);
      tree.set(name, blobEntry(objects.write("blob", text)));
    };
    if (!Bun.deepEquals(after, before)) replace("turn.json", prettyJson(after));
    const native = tree.get("native.jsonl");
    const rows: unknown[] = native
      ? objects
          .read(native.id, "blob")
          .toString()
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
    const scrubbed = scrubJson(
      scrubber,
      rows.map((row) => this.calls.row(turnId, row)),
    );
    if (!Bun.deepEquals(scrubbed, rows))
      replace("native.jsonl", scrubbed.map((row) => `${JSON.stringify(row)}\n`).join(""));
    const attachments = tree.get("attachments");
    if (!attachments) return;
    const listed = ({ items }: typeof before) =>
      new Set(items.flatMap((item) => item.attachments?.map(({ name }) => name) ?? []));
    const dropped = Array.from(listed(before).difference(listed(after)), (name) => [name, undefined] as const);
    tree.set("attachments", folderEntry(this.tree(editTree(objects, attachments.id, dropped), "attachments/")));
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
      const { defaults, ...notes } = readMeta(objects, meta);
      const stays = (path: string) => !present.some((gone) => isWithin(path, gone));
      const next = scrubJson(scrubber, {
        uncaptured: [
          ...notes.uncaptured.filter(({ path }) => stays(path)),
          ...present.map((path) => ({ path, reason: "purged" })),
        ],
        emptyFolders: [...new Set([...notes.emptyFolders, ...emptied])].filter(stays).sort(),
        repositories: notes.repositories.filter(stays),
        permissions: notes.permissions.filter(({ path }) => stays(path)),
      });
      return Bun.deepEquals(next, notes) ? meta : writeMeta(objects, defaults, next);
    };
    return { files: this.tree(kept, ""), meta: this.once(JSON.stringify([meta, present, emptied]), rewriteMeta) };
  }

  private tree(id: string, prefix: string): string {
    if (!this.scrubber.hasTexts) return id;
    return this.once(id, () => {
      const entries = Array.from(readTree(this.objects, id), ([name, { mode, id: child }]): [string, TreeEntry] => {
        const path = prefix + name;
        return [
          this.scrubber.name(name),
          { mode, id: mode === FOLDER ? this.tree(child, `${path}/`) : this.blob(child, path) },
        ];
      });
      return writeTree(this.objects, new Map(entries));
    });
  }
}
