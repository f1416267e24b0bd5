/**
 * A pack that holds versions of large files, each as a delta against an earlier one. Git wants a delta's base in the
 * same pack, so a version is added by copying the pack's bytes, which is far cheaper than compressing the file again.
 */

import { removeIfPresent } from "../base/disk";
import { applyDelta } from "../objects/delta";
import { loosePath } from "../objects/loose-writer";
import { makeDelta } from "../objects/make-delta";
import { compress } from "../objects/object";
import type { Pack } from "../objects/pack";
import { PackWriter } from "../objects/pack-writer";
import type { ObjectStore } from "../objects/store";
import { LARGE_PACKS, type LooseObject } from "./inventory";
import { removePacks } from "./packing";

/** Reading a version copies the file once for each delta in its chain. */
export const MAX_DELTAS = 16;

/**
 * How many of a chain's deltas the next version builds on, given their sizes. Normally that is all of them. A full
 * chain is cut back: the new delta stands for its newer half, and for each older delta that is no larger than those
 * together. So n versions take about n log n changes, where starting again from the whole copy would take n².
 */
export function deltasToKeep(sizes: readonly number[]): number {
  if (sizes.length < MAX_DELTAS) return sizes.length;
  let kept = sizes.length;
  for (let replaced = 0; kept > 0; kept--) {
    const size = sizes[kept - 1] ?? 0;
    if (kept <= MAX_DELTAS / 2 && size > replaced) break;
    replaced += size;
  }
  return kept;
}

interface Link {
  /** Undefined for a whole copy that is still loose. */
  offset?: number;
  size: number;
  read(): Buffer | undefined;
}

/** How a file's newest version is stored: a whole copy, then deltas. */
export interface Chain {
  id: string;
  links: Link[];
  /** The newest version, if it has been read. */
  content?: Buffer;
}

export class VersionPack implements Disposable {
  private writer: PackWriter | undefined;
  private readonly added: string[] = [];

  /** `old` is the pack that this one goes on from, and replaces. */
  constructor(
    private readonly objects: ObjectStore,
    private readonly old: Pack | undefined,
  ) {}

  get size(): number {
    return this.writer?.size ?? 0;
  }

  /** The chain of a version that is in the old pack, or else a new one that starts with it. */
  chainOf(id: string): Chain {
    const { old, objects } = this;
    const offset = old?.index.find(Buffer.from(id, "hex"));
    const content = old && offset !== undefined ? this.soundContent(old, offset, id) : undefined;
    if (!old || offset === undefined || !content)
      return { id, links: [{ size: 0, read: () => objects.find(id)?.content }] };
    return {
      id,
      content,
      links: old.chainOf(offset).map((it) => ({ ...it, read: () => old.read(it.offset).content })),
    };
  }

  /** Adds a loose object as the next version, and returns the longer chain. Undefined if a delta does not halve it. */
  append(chain: Chain, { id, bytes }: Pick<LooseObject, "id" | "bytes">): Chain | undefined {
    const { objects } = this;
    const links = chain.links.slice(0, 1 + deltasToKeep(chain.links.slice(1).map(({ size }) => size)));
    const link = links.at(-1);
    const base = (links.length === chain.links.length && chain.content) || link?.read();
    const content = objects.find(id)?.content;
    const delta = base && content && makeDelta(base, content, content.length >> 1);
    if (!link || !base || !content || !delta) return undefined;
    const compressed = compress(delta);
    if (compressed.length > bytes / 2) return undefined;
    // The loose copy is about to go, and may be the only one.
    if (!applyDelta(base, delta).equals(content)) throw new Error(`the delta for ${id} is wrong`);

    const writer = this.open();
    if (writer.has(id) || (link.offset === undefined && writer.has(chain.id))) return undefined;
    if (link.offset === undefined) {
      link.offset = writer.size;
      writer.add(chain.id, { type: "blob", content: base });
      this.added.push(chain.id);
    }
    const offset = writer.size;
    writer.addDelta(id, link.offset, delta.length, compressed);
    this.added.push(id);
    return { id, content, links: [...links, { offset, size: delta.length, read: () => objects.find(id)?.content }] };
  }

  /** Adds a version as a whole copy, and returns the chain that it starts. Undefined if it cannot be read. */
  addWhole(id: string): Chain | undefined {
    const read = () => this.objects.find(id)?.content;
    const content = read();
    if (!content) return undefined;
    const writer = this.open();
    const offset = writer.size;
    writer.add(id, { type: "blob", content });
    this.added.push(id);
    return { id, content, links: [{ offset, size: content.length, read }] };
  }

  /** Puts the pack in place of the old one and of the loose copies. Returns how many those were. */
  publish(): number {
    const { writer, objects, old, added } = this;
    if (!writer || added.length === 0) return 0;
    writer.seal();
    writer.publish(LARGE_PACKS);
    if (old) removePacks(objects, [old]);
    for (const id of added) removeIfPresent(loosePath(objects.directory, id));
    return added.length;
  }

  [Symbol.dispose](): void {
    this.writer?.[Symbol.dispose]();
  }

  private open(): PackWriter {
    if (this.writer) return this.writer;
    this.writer = new PackWriter(`${this.objects.directory}/pack`, this.objects.hashName, LARGE_PACKS);
    for (const { id, data } of this.old?.rawEntries() ?? []) this.writer.addRaw(id, data);
    return this.writer;
  }

  /** Nothing may be built on a damaged copy. */
  private soundContent(pack: Pack, offset: number, id: string): Buffer | undefined {
    try {
      const { content } = pack.read(offset);
      return this.objects.hash("blob", content) === id ? content : undefined;
    } catch {
      return undefined;
    }
  }
}

/** Writes some of a pack's versions into a new pack, with new deltas, since their bases may be among those left out. */
export function copyVersions(objects: ObjectStore, from: Pack, ids: readonly string[]): void {
  const entries = ids.map((id) => ({ id, offset: from.offsetOf(id) })).sort((a, b) => a.offset - b.offset);
  using pack = new VersionPack(objects, undefined);
  for (const versions of Map.groupBy(entries, ({ offset }) => from.chainOf(offset)[0]?.offset).values()) {
    let chain: Chain | undefined;
    for (const { id } of versions) {
      chain = (chain && pack.append(chain, { id, bytes: Number.POSITIVE_INFINITY })) ?? pack.addWhole(id);
      Bun.gc(true);
    }
  }
  pack.publish();
}
