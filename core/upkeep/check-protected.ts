import { chmodSync } from "node:fs";
import { lstatIfPresent, removeIfPresent } from "../../git/base/disk";
import { loosePath } from "../../git/objects/loose-writer";
import { collectIfLarge } from "../../git/objects/memory";
import { Inventory, inventoryFile } from "../../git/protect/inventory";
import type { Repository } from "../../git/repository/repository";
import { traitsOf } from "../../git/snapshot/known-traits";
import { namePaths } from "../base/errors";
import { readRecord, recordIds, removeRecord } from "../store/protected-changes";
import { forgetCopies, inventoryKeys, namedVersions } from "../store/protected-versions";
import type { Problem } from "./doctor";

function* checkCopies(repository: Repository): Generator<Problem> {
  const { protectedObjects: objects } = repository.local;
  const isSound = (id: string) => {
    const content = objects.find(id)?.content;
    collectIfLarge(content?.length ?? 0);
    return content !== undefined;
  };
  const versions = Map.groupBy(namedVersions(repository, Number.POSITIVE_INFINITY), ({ id }) => id);
  // An earlier version that is missing has expired.
  const lost = [...versions].filter(
    ([id, uses]) => (objects.has(id) || uses.some(({ at }) => !Number.isFinite(at))) && !isSound(id),
  );
  if (lost.length === 0) return;
  const paths = new Set(lost.flatMap(([, uses]) => uses.map(({ path }) => path)));
  yield {
    check: "objects",
    message: `A protected copy of ${namePaths([...paths])} is damaged. Repairing drops it, and the next turn copies the file anew.`,
    fix(writer) {
      forgetCopies(writer, new Set(lost.map(([id]) => id)));
      for (const [id] of lost) removeIfPresent(loosePath(objects.directory, id));
    },
  };
}

export function* checkProtected(repository: Repository): Generator<Problem> {
  const { protectedDir } = repository.local;
  const folder = lstatIfPresent(protectedDir);
  if (!folder) return;
  if (folder.mode & 0o077 && traitsOf(repository, repository.root).keeps === "modes") {
    const message = `Other users can enter ${protectedDir}, which holds copies of your credential files.`;
    yield { check: "objects", message, fix: () => chmodSync(protectedDir, 0o700) };
  }
  for (const key of inventoryKeys(repository).filter((key) => !Inventory.read(repository, key))) {
    const file = inventoryFile(repository, key);
    yield {
      check: "caches",
      message: `The list of protected files ${file} is damaged.`,
      fix: () => removeIfPresent(file),
    };
  }
  for (const id of recordIds(repository).filter((id) => !readRecord(repository, id))) {
    const message = `The record ${id} of changes to protected files is damaged.`;
    yield { check: "objects", message, fix: (writer) => removeRecord(writer, id) };
  }
  yield* checkCopies(repository);
}
