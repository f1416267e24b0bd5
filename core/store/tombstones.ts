/** What stays of a deleted session, so that neither a fetch nor an import of the agents' logs brings it back. */

import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { sha256 } from "../model/fingerprint";
import type { ImportSource } from "../model/state";
import { JOURNALS, Journal } from "./journal";
import { agentBinding, LocalState } from "./local";
import type { LockedWorkspace } from "./workspace";

/** By session id: the `conversationKey` of each conversation that it held. */
export const tombstones = new LocalState("deleted", is.looseObject({ conversations: is.array(is.string()) }));

export function wasDeleted(repository: Repository, session: string): boolean {
  return tombstones.text(repository, session) !== undefined;
}

/** Names an agent's conversation without holding anything of it. */
export function conversationKey({ format, id }: ImportSource): string {
  return sha256([format, id]);
}

/** The conversations that hooks have recorded or `resume` has written, each with the id of its session. */
export function boundConversations(repository: Repository): { key: string; session: string }[] {
  return agentBinding.keys(repository).flatMap((name) => {
    const { session, nativeId: id } = agentBinding.read(repository, name) ?? {};
    return session && id ? [{ key: conversationKey({ format: name.replace(/-\w+$/, ""), id }), session }] : [];
  });
}

/** Call it before the sessions are deleted, since it reads which conversations they hold. */
export function writeTombstones(workspace: LockedWorkspace, ids: readonly string[]): void {
  const { repository } = workspace;
  const bound = Map.groupBy(boundConversations(repository), ({ session }) => session);
  for (const id of ids) {
    const importSource = unlessUserError(() => {
      const tip = repository.refs.read(JOURNALS + id);
      return tip && new Journal(repository, id, tip).state.origin;
    });
    const keys = [
      ...(bound.get(id) ?? []).map(({ key }) => key),
      ...(importSource ? [conversationKey(importSource)] : []),
    ];
    tombstones.write(workspace, id, { conversations: keys });
  }
}

export function deletedConversations(repository: Repository): Set<string> {
  return new Set(tombstones.keys(repository).flatMap((id) => tombstones.read(repository, id)?.conversations ?? []));
}
