import { utimesSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent, resolveLinks } from "../base/disk";
import { damaged } from "../base/errors";
import { DAY_MS } from "../base/time";
import { resolve } from "../platform/paths";
import { loosePath, writeLooseObjects } from "./loose-writer";
import {
  decodeLoose,
  type GitObject,
  HASH_BYTES,
  type HashName,
  hashObject,
  OBJECT_ID,
  type ObjectType,
} from "./object";
import { Pack } from "./pack";
import type { PackWriter } from "./pack-writer";
import { readTree } from "./tree";

/** Bounds on the objects that wait in memory. The count is also how many files are open at once. */
const BATCH_OBJECTS = 128;
const BATCH_BYTES = 8 << 20;
/** Bounds on the cache of objects read lately. One operation often reads the same few commits and trees again. */
const RECENT_OBJECTS = 64;
const RECENT_OBJECT_BYTES = 16 << 10;

/** A repository's objects: loose, packed, or borrowed through alternates. Nothing is ever fetched. */
export class ObjectStore {
  readonly hashBytes: number;
  /** The size of the loose objects written so far. Whoever decides when to pack resets it. */
  writtenBytes = 0;
  private readonly pending = new Map<string, GitObject>();
  private pendingBytes = 0;
  private readonly recent = new Map<string, GitObject>();
  private diverted: PackWriter | undefined;
  private divertsAll = true;
  /** Where the last object was found. Most walks stay in the packs or out of them. */
  private wasPacked = false;
  private readonly lenders: ObjectStore[] = [];
  private knownDirectories: string[] | undefined;
  private knownPacks: Pack[] | undefined;

  constructor(
    readonly directory: string,
    readonly hashName: HashName,
    private readonly share?: () => Disposable | undefined,
  ) {
    this.hashBytes = HASH_BYTES[hashName];
  }

  hash(type: ObjectType, content: Uint8Array): string {
    return hashObject(this.hashName, type, content);
  }

  /** Adds an object. It can be read at once, and is on disk after `flush`. */
  write(type: ObjectType, data: Buffer | string): string {
    const content = typeof data === "string" ? Buffer.from(data) : data;
    const id = this.hash(type, content);
    if (this.diverted) {
      if (this.divertsAll || !this.holds(id)) this.diverted.add(id, { type, content });
    } else if (!this.holds(id)) this.add(id, { type, content });
    return id;
  }

  /**
   * Until the result is disposed of, `write` goes to `pack`, which needs no lock on the repository. Objects that exist
   * already go there too, since without the lock they might be deleted before a ref holds them. Only the holder
   * of the packing lock deletes, so it can ask for just the `new` ones.
   */
  divertTo(pack: PackWriter, which: "all" | "new" = "all"): Disposable {
    this.divertsAll = which === "all";
    this.diverted = pack;
    return {
      [Symbol.dispose]: () => {
        this.diverted = undefined;
      },
    };
  }

  /** Until the result is disposed of, what this store lacks is read from `lender`. */
  borrowFrom(lender: ObjectStore): Disposable {
    this.lenders.push(lender);
    return { [Symbol.dispose]: () => this.lenders.splice(this.lenders.lastIndexOf(lender), 1) };
  }

  /** Copies a borrowed blob or tree in. `writeTree` calls this, so that no tree here depends on a lender. */
  keep(id: string): void {
    const object = this.lenders.length === 0 || this.diverted || this.holds(id) ? undefined : this.borrowed(id);
    if (!object || object.type === "commit") return;
    if (object.type === "tree") for (const entry of readTree(this, id).values()) this.keep(entry.id);
    this.add(id, object);
  }

  private borrowed(id: string): GitObject | undefined {
    for (const lender of this.lenders) {
      const object = lender.find(id);
      if (object) return object;
    }
    return undefined;
  }

  /** Adds an object under an id already computed, replacing any loose copy. */
  add(id: string, object: GitObject): void {
    this.pending.set(id, object);
    this.pendingBytes += object.content.length;
    if (this.pending.size >= BATCH_OBJECTS || this.pendingBytes >= BATCH_BYTES) this.flush();
  }

  flush(): void {
    if (this.pending.size === 0) return;
    using _shared = this.share?.();
    this.writtenBytes += writeLooseObjects(this.directory, this.pending);
    this.pending.clear();
    this.pendingBytes = 0;
  }

  /** Whether the object can be read, if only from a lender. */
  has(id: string): boolean {
    return this.holds(id) || this.lenders.some((lender) => lender.has(id));
  }

  holds(id: string): boolean {
    return this.pending.has(id) || this.hasLoose(id) || this.findPacked(id) !== undefined;
  }

  /** Reads an object and checks it against its id. */
  read(id: string, type: ObjectType): Buffer {
    const object = this.find(id);
    if (!object) throw damaged(`The git object ${id} is missing or damaged.`);
    if (object.type !== type) throw damaged(`The git object ${id} is a ${object.type}, not a ${type}.`);
    return object.content;
  }

  find(id: string): GitObject | undefined {
    if (!OBJECT_ID.test(id)) return undefined;
    const object = this.pending.get(id) ?? this.diverted?.find(id) ?? this.recent.get(id) ?? this.remembered(id);
    if (object) return object;
    const borrowed = this.borrowed(id);
    if (borrowed) return borrowed;
    // It may have been packed since the packs were listed, and that pack may have been replaced in turn.
    const listing = () => listIfPresent(`${this.directory}/pack`).filter((name) => name.endsWith(".idx"));
    for (;;) {
      const before = listing();
      this.rescan();
      const moved = this.firstSoundCopy(id);
      if (moved || Bun.deepEquals(before, listing())) return moved;
    }
  }

  /** An object's size if it is in a pack, where that is cheap to learn. */
  packedSize(id: string): number | undefined {
    try {
      const found = this.findPacked(id);
      return found?.pack.sizeAt(found.offset);
    } catch {
      return undefined;
    }
  }

  /** Forgets the list of packs and what was read lately, since git may have repacked or pruned meanwhile. */
  rescan(): void {
    this.recent.clear();
    for (const pack of this.knownPacks ?? []) pack.close();
    this.knownPacks = undefined;
  }

  packs(): Pack[] {
    this.knownPacks ??= this.directories().flatMap((directory) => {
      const names = new Set(listIfPresent(`${directory}/pack`));
      return [...names].flatMap((name) => {
        const base = name.slice(0, -".idx".length);
        if (!name.endsWith(".idx") || name.startsWith(".") || !names.has(`${base}.pack`)) return [];
        try {
          return [new Pack(`${directory}/pack/${base}`, this.hashBytes)];
        } catch {
          // An unreadable pack holds nothing: its objects are reported missing when they are needed.
          return [];
        }
      });
    });
    return this.knownPacks;
  }

  private directories(): string[] {
    if (!this.knownDirectories) {
      const found = new Set([this.directory]);
      for (const directory of found) {
        for (const line of readIfPresent(`${directory}/info/alternates`)?.toString().split("\n") ?? []) {
          if (/^[^#\0][^\0]*$/.test(line)) found.add(resolveLinks(resolve(directory, line)));
        }
      }
      this.knownDirectories = [...found];
    }
    return this.knownDirectories;
  }

  private hasLoose(id: string): boolean {
    return this.directories().some((directory) => {
      const path = loosePath(directory, id);
      const stat = lstatIfPresent(path);
      // A power cut can leave an empty file under an object's name.
      if (!stat?.size) return false;
      if (directory !== this.directory || Date.now() - stat.mtimeMs < DAY_MS) return true;
      try {
        // Git prunes old objects that no ref holds. A new time keeps this one until our ref holds it.
        utimesSync(path, new Date(), new Date());
        return true;
      } catch {
        return false;
      }
    });
  }

  private findPacked(id: string): { pack: Pack; offset: number } | undefined {
    const bytes = Buffer.from(id, "hex");
    for (const pack of this.packs()) {
      const offset = pack.index.find(bytes);
      if (offset !== undefined) return { pack, offset };
    }
    return undefined;
  }

  private remembered(id: string): GitObject | undefined {
    const object = this.firstSoundCopy(id);
    if (this.recent.size >= RECENT_OBJECTS) this.recent.clear();
    if (object && object.content.length <= RECENT_OBJECT_BYTES) this.recent.set(id, object);
    return object;
  }

  private firstSoundCopy(id: string): GitObject | undefined {
    const sound = (read: () => GitObject | undefined) => {
      try {
        const object = read();
        return object && this.hash(object.type, object.content) === id ? object : undefined;
      } catch {
        return undefined;
      }
    };
    const loose = () => {
      for (const directory of this.directories()) {
        const file = readIfPresent(loosePath(directory, id));
        const object = file && sound(() => decodeLoose(file));
        if (!object) continue;
        this.wasPacked = false;
        return object;
      }
      return undefined;
    };
    const packed = () => {
      const bytes = Buffer.from(id, "hex");
      for (const pack of this.packs()) {
        const object = sound(() => {
          const offset = pack.index.find(bytes);
          return offset === undefined ? undefined : pack.read(offset);
        });
        if (!object) continue;
        this.wasPacked = true;
        return object;
      }
      return undefined;
    };
    return this.wasPacked ? (packed() ?? loose()) : (loose() ?? packed());
  }
}
