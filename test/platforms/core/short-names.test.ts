/** Windows gives a long name a second one, by which a fetched history could reach a file that it does not name. */
import { dlopen } from "bun:ffi";
import { expect, test } from "bun:test";
import { basename, resolve } from "node:path";
import { discover } from "../../../git/repository/discovery";
import { Repository } from "../../../git/repository/repository";
import { WorktreeWriter } from "../../../git/restore/apply";
import { IS_WINDOWS, project } from "./project";

function shortNameOf(path: string): string {
  const { symbols } = dlopen("kernel32.dll", { GetShortPathNameW: { args: ["ptr", "ptr", "u32"], returns: "u32" } });
  const short = Buffer.alloc(2048);
  const length = symbols.GetShortPathNameW(Buffer.from(`${resolve(path)}\0`, "utf16le"), short, 1024);
  return basename(short.toString("utf16le", 0, length * 2));
}

test.skipIf(!IS_WINDOWS)(
  "a write to another file's short name is refused, and what came before is taken back",
  async () => {
    using repo = await project({ "credentials.json": "mine\n" });
    const short = shortNameOf(`${repo.root}/credentials.json`);
    expect(short).toContain("~");
    const repository = new Repository(discover(repo.root, repo.env), repo.env);
    const to = { type: "file", id: repository.objects.write("blob", "theirs\n"), mode: 0o644 };
    const writes = ["A.txt", short].map((path) => ({ path, to }));
    expect(() => new WorktreeWriter(repository, repository.root).apply(writes)).toThrow("short name of another file");
    new WorktreeWriter(repository, repository.root).rollBack(writes);
    expect(repo.texts()).toEqual({ "credentials.json": "mine\n" });
  },
);
