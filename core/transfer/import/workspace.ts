import { platform } from "../../../git/platform/current";
import { discover } from "../../../git/repository/discovery";
import { locked, openWorkspace } from "../../record/lock";
import type { Host, Workspace } from "../../store/workspace";

/** A folder that is no repository gets a private one, and keeps it only if something was imported into it. */
export async function openForImport(host: Host): Promise<Workspace & Disposable> {
  const isNew = !discover(host.cwd, host.env);
  const workspace = await openWorkspace(host, true);
  const { refs, location } = workspace.repository;
  const dropIfUnused = () => {
    if (location.isPrivate && refs.list("refs/").size === 0) platform.removeTree(location.gitDir);
  };
  return { ...workspace, [Symbol.dispose]: () => (isNew ? locked(workspace, dropIfUnused) : undefined) };
}
