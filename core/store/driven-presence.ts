/** What a turn that `send` runs is doing. The sender sees every call and puts every question, so it simply says. */
import { replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { AskedQuestion, ToolInUse } from "../model/presence";
import { turnFolder } from "./checkpoint";
import { readNote } from "./questions";

const DrivenPresence = is.object({ tool: is.optional(ToolInUse), question: is.optional(AskedQuestion) });
export type DrivenPresence = is.Infer<typeof DrivenPresence>;

function fileOf(repository: Repository, session: string): string {
  return `${turnFolder(repository, session)}/presence.json`;
}

/** It never fails the turn, as on a full disk: nothing but the board depends on it. */
export function saveDrivenPresence(repository: Repository, session: string, presence: DrivenPresence): void {
  unlessUserError(() => replaceFile(fileOf(repository, session), JSON.stringify(presence), 0o600));
}

export function readDrivenPresence(repository: Repository, session: string): DrivenPresence {
  return readNote(DrivenPresence, fileOf(repository, session)) ?? {};
}
