import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { platform } from "../../../git/platform/current";
import type { HookSession } from "../agents/hooks";
import type { Sandbox } from "../sandbox";

const ROW_BYTES = 123;

/** A SQLite database in the worktree, which an agent's calls keep changing. It compresses to about half. */
export class ChangingDatabase {
  readonly name = "dev.sqlite3";
  private rows = 0;

  constructor(
    private readonly repo: Sandbox,
    megabytes: number,
  ) {
    using database = new Database(`${repo.root}/${this.name}`);
    database.run("create table t (id integer primary key, token, note)");
    database.transaction(() => {
      while (this.rows < (megabytes * 1e6) / ROW_BYTES) this.insert(database);
    })();
  }

  get size(): number {
    return Bun.file(`${this.repo.root}/${this.name}`).size;
  }

  hash(): bigint | number {
    return Bun.hash(readFileSync(`${this.repo.root}/${this.name}`));
  }

  /** One call, which adds a row and changes one elsewhere. */
  changeIn(agent: HookSession): void {
    const end = agent.startCall("Bash", { command: "npm test" });
    {
      using database = new Database(`${this.repo.root}/${this.name}`);
      this.insert(database);
      database.run("update t set note = ? where id = ?", [
        `seen at ${this.rows}`,
        (this.rows * 7919) % (this.rows - 1),
      ]);
    }
    end();
  }

  private insert(database: Database): void {
    const token = Bun.CryptoHasher.hash("sha512", `${++this.rows}`, "hex").slice(0, 80);
    database.query("insert into t (token, note) values (?, ?)").run(token, `user name and some text ${this.rows}`);
  }
}

/** Waits until no process is packing in the background, without starting one. */
export async function untilPacked(repo: Sandbox): Promise<void> {
  const { list, inspect } = platform.processes;
  const isPacking = () =>
    list().some(({ pid, environment }) => environment.includes(`HOME=${repo.home}`) && inspect(pid)?.argv[1] === "gc");
  while (isPacking()) await Bun.sleep(50);
}

export function bytesIn(repo: Sandbox, folder = ".git"): number {
  return Number.parseInt(repo.exec(["du", "-sk", folder]).stdout, 10) * 1024;
}
