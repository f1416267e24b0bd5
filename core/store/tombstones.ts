/** What stays of a deleted session, so that neither a fetch nor an import of the agents' logs brings it back. */
import { readCommit, writeCommit } from "../../git/objects/commit";
import { writeTree } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { asUserError } from "../base/errors";
import { sha256 } from "../model/fingerprint";
import type { ImportSource } from "../model/state";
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

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!asUserError(error)) throw error;
    return undefined;
  }
}

/** Call it while the sessions are still there. */
export function writeTombstones({ repository, host, lock }: LockedWorkspace, ids: readonly string[]): void {
  const { objects, refs } = repository;
  const bound = Map.groupBy(boundConversations(repository), ({ session }) => session);
  for (const id of ids) {
    const origin = unlessDamaged(() => {
      const tip = refs.read(JOURNALS + id);
      return tip && new Journal(repository, id, tip).state.origin;
    });
    const keys = [...(bound.get(id) ?? []).map(({ key }) => key), ...(origin ? [conversationKey(origin)] : [])];
    const message = `mendcode: deleted session\n\n${keys.join("\n")}`.trimEnd();
    const tombstone = writeCommit(objects, { tree: writeTree(objects, []), parents: [], at: host.now(), message });
    repository.replaceRef(lock, TOMBSTONES + id, tombstone);
  }
}

export function deletedConversations({ objects, refs }: Repository): Set<string> {
  const keysIn = (commit: string) => unlessDamaged(() => readCommit(objects, commit).message.match(/^\w{64}$/gm));
  return new Set([...refs.list(TOMBSTONES).values()].flatMap((commit) => (commit && keysIn(commit)) || []));
}
