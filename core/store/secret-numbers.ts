import { readIfPresent, replaceFile } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";
import { type Mask, maskWith } from "../secrets/mask";
import { knownSecrets } from "./known-secrets";

function tableFile(repository: Repository, session: string): string {
  return `${repository.cacheDir}/secrets/${session}`;
}

/**
 * Numbers a session's secrets, one number for each value. Values are matched by a keyed hash, and both the key
 * and the hashes stay in the cache folder. If that is lost, numbering goes on from the journal's count.
 */
export class SecretNumbers {
  /** It also finds the values of the project's credential files. */
  readonly mask: Mask;
  private table: { key: string; numbers: Map<string, number> } | undefined;
  private isSaved = true;

  constructor(
    private readonly repository: Repository,
    private readonly session: string,
    public highest: number,
  ) {
    this.mask = maskWith([knownSecrets(repository)], (secret) => this.marker(secret));
  }

  static inherit(repository: Repository, parent: string, fork: string): void {
    const table = readIfPresent(tableFile(repository, parent));
    if (table) replaceFile(tableFile(repository, fork), table, 0o600);
  }

  private marker(secret: string): string {
    const { key, numbers } = this.load();
    const hash = new Bun.CryptoHasher("sha256", key).update(secret).digest("hex");
    if (!numbers.has(hash)) {
      numbers.set(hash, ++this.highest);
      this.isSaved = false;
    }
    return `‹secret:${numbers.get(hash)}›`;
  }

  save(): void {
    if (!this.table || this.isSaved) return;
    const lines = [this.table.key, ...Array.from(this.table.numbers, ([hash, number]) => `${hash} ${number}`)];
    replaceFile(tableFile(this.repository, this.session), `${lines.join("\n")}\n`, 0o600);
    this.isSaved = true;
  }

  private load() {
    if (!this.table) {
      const text = readIfPresent(tableFile(this.repository, this.session))?.toString() ?? "";
      const key = /^[0-9a-f]{64}\n/.exec(text)?.[0].trim() ?? crypto.getRandomValues(Buffer.alloc(32)).toHex();
      const numbers = new Map(
        Array.from(text.matchAll(/^(\w{64}) (\d+)\n/gm), ([, hash = "", number]) => [hash, Number(number)]),
      );
      for (const number of numbers.values()) this.highest = Math.max(this.highest, number);
      this.table = { key, numbers };
    }
    return this.table;
  }
}
