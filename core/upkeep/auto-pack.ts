import { hasManyLooseObjects } from "../../git/maintenance/inventory";
import type { Workspace } from "../store/workspace";

/** Starts `gc --auto` in the background once loose objects have piled up. Nobody waits for it. */
export function packInBackground({ repository, host }: Workspace): void {
  try {
    if (!hasManyLooseObjects(repository.objects)) return;
    Bun.spawn([process.execPath, "gc", "--auto"], {
      cwd: repository.root,
      env: host.env,
      stdin: "ignore",
      stdout: "ignore",
      stderr: "ignore",
      detached: true,
    }).unref();
  } catch {
    // The next turn tries again.
  }
}
