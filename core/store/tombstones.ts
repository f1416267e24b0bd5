/** What stays of a deleted session, so that neither a fetch nor an import of the agents' logs brings it back. */

import { readCommit, writeCommit } from "../../git/objects/commit";
import { writeTree } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { sha256 } from "../model/fingerprint";
import type { ImportSource } from "../model/state";
import { decodeMessage, encodeMessage } from "./commit-format";
import { JOURNALS, Journal } from "./journal";
import { agentBinding, LOCAL } from "./local";
import type { LockedWorkspace } from "./workspace";

export const TOMBSTONES = `${LOCAL}deleted/`;

/** Names an agent's conversation without holding anything of it. */
export function conversationKey({ format, id }: ImportSource): string {
  return sha256([format, id]);
}

/** The conversations that hooks have recorded or `resume` has written, each with the id of its session. */
export function boundConversations(repository: Repository): { key: string; session: string }[] {
  const folder = agentBinding.ref("");
  return [...repository.refs.list(folder).keys()].flatMap((ref) => {
    const name = ref.slice(folder.length);
    const { session, nativeId: id } = agentBinding.read(repository, name) ?? {};
    return session && id ? [{ key: conversationKey({ format: name.replace(/-\w+$/, ""), id }), session }] : [];
  });
}

/** Call it before the sessions are deleted, since it reads which conversations they hold. */
export function writeTombstones({ repository, host, lock }: LockedWorkspace, ids: readonly string[]): void {
  const { objects, refs } = repository;
  const bound = Map.groupBy(boundConversations(repository), ({ session }) => session);
  for (const id of ids) {
    const importSource = unlessUserError(() => {
      const tip = refs.read(JOURNALS + id);
      return tip && new Journal(repository, id, tip).state.origin;
    });
    const keys = [
      ...(bound.get(id) ?? []).map(({ key }) => key),
      ...(importSource ? [conversationKey(importSource)] : []),
    ];
    const message = encodeMessage({ type: "tombstone", conversationKeys: keys });
    const tombstone = writeCommit(objects, { tree: writeTree(objects, []), parents: [], at: host.now(), message });
    repository.replaceRef(lock, TOMBSTONES + id, tombstone);
  }
}

export function deletedConversations({ objects, refs }: Repository): Set<string> {
  const keysIn = (commit: string | undefined) => {
    const message = commit ? unlessUserError(() => decodeMessage(readCommit(objects, commit).message)) : undefined;
    return message?.type === "tombstone" ? message.conversationKeys : [];
  };
  return new Set([...refs.list(TOMBSTONES).values()].flatMap(keysIn));
}
