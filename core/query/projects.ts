/** For the queries that take `--all-projects`. */
import { userErrorOrThrow } from "../base/errors";
import { knownProjects, projectFolder } from "../store/projects";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";

export interface ProjectResults<Result> {
  /** That of `here` comes first. */
  results: Result[];
  /** The folders of the projects that could not be read. */
  unreadable: string[];
}

/**
 * Reads `here`, which is undefined outside any project, and then the user's other projects. A failure in `here` is
 * thrown. One in another project must not hide the rest, so it is only reported.
 */
export async function readEveryProject<Result>(
  host: Host,
  here: Workspace | undefined,
  read: (workspace: Workspace) => Result | Promise<Result>,
): Promise<ProjectResults<Result>> {
  const results: Result[] = here ? [await read(here)] : [];
  const unreadable: string[] = [];
  for (const location of knownProjects(host.env)) {
    if (location.commonDir === here?.repository.location.commonDir) continue;
    try {
      results.push(await read(await workspaceAt(host, location)));
    } catch (error) {
      userErrorOrThrow(error);
      unreadable.push(projectFolder(location));
    }
  }
  return { results, unreadable };
}
