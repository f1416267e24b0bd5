import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import { ConnectivityCheck } from "../../git/maintenance/connectivity";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { logTip, RESTORES, setLogTip } from "../store/restore-log";
import { findRestoreLog, replaceRestoreLog, salvageRestores } from "../store/restore-log-rewrite";
import type { Problem } from "./doctor";

export function* checkLocalStore(repository: Repository): Generator<Problem> {
  const { local } = repository;
  for (const name of local.names().filter((name) => name !== RESTORES)) {
    if (unlessDamaged(() => parseStored(is.unknown(), local.read(name) ?? "", name)) !== undefined) continue;
    yield { check: "refs", message: `${local.path(name)} is damaged.`, fix: ({ lock }) => local.remove(lock, [name]) };
  }
  if (local.read(RESTORES) === undefined) return;
  const tip = logTip(repository)?.commit;
  if (!tip || !local.objects.find(tip)) {
    yield {
      check: "refs",
      message: `${local.path(RESTORES)} names no log of safety copies.`,
      fix: ({ lock }) => setLogTip(repository, lock, findRestoreLog(local.objects)),
    };
  } else if (new ConnectivityCheck(local.objects).missingFrom(tip).length > 0) {
    yield {
      check: "objects",
      message: "Some safety copies are damaged. Repairing drops the damaged files and keeps the rest.",
      fix({ lock }) {
        replaceRestoreLog(repository, lock, salvageRestores(local.objects, tip));
      },
    };
  }
}
