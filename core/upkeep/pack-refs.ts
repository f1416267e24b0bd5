import { locked } from "../record/lock";
import { JOURNALS, SESSIONS } from "../store/journal";
import type { Workspace } from "../store/workspace";

/** `git fetch` and `git log --all` open every loose ref, several times over. Those of fewer sessions cost them little. */
const PACK_FROM = 100;

/** Moves our refs into `packed-refs` once they have piled up. The user's stay as they are. */
export function packRefs(workspace: Workspace): void {
  const { refs, objects } = workspace.repository;
  if (refs.looseNames(JOURNALS).length < PACK_FROM) return;
  // Git leaves a damaged ref loose too, where it can be mended by hand.
  for (const prefix of [SESSIONS, JOURNALS]) locked(workspace, () => refs.pack(prefix, (id) => objects.has(id)));
}
