/** What the server keeps between requests, and how an address finds its project and session. */
import { UserError } from "../../core/base/errors";
import { Board } from "../../core/query/board";
import { findSession } from "../../core/query/find-session";
import type { Journal } from "../../core/store/journal";
import { knownProjects, projectFolder } from "../../core/store/projects";
import { findSessionId, workspaceOf } from "../../core/store/sessions";
import { type Host, type Workspace, workspaceAt } from "../../core/store/workspace";
import type { Location } from "../../git/base/location";
import { DiffShelf } from "./diff-shelf";
import type { Params } from "./params";

export interface OpenSession {
  /** The worktree in which the session lives. */
  workspace: Workspace;
  journal: Journal;
}

/** It opens everything as it is stored. The repairs that a command makes first would be a change on a GET. */
export class Site {
  readonly board: Board;
  readonly shelf = new DiffShelf();

  constructor(
    readonly host: Host,
    private readonly location: Location | undefined,
  ) {
    this.board = new Board(host, location, { allProjects: true });
  }

  /** The one in which the server was started comes first. */
  projects(): Location[] {
    const { location } = this;
    const others = knownProjects(this.host.env).filter(({ commonDir }) => commonDir !== location?.commonDir);
    return location ? [location, ...others] : others;
  }

  async here(): Promise<Workspace | undefined> {
    return this.location && this.at(this.location);
  }

  /** Only a project that has been recorded can be named, so an address opens no other folder. */
  async project(folder: string): Promise<Workspace> {
    const location = this.projects().find((it) => projectFolder(it) === folder);
    if (location) return this.at(location);
    throw new UserError("not_found", `No project is recorded in ${folder}.`, "Start from the list of sessions.");
  }

  async session(folder: string, name: string): Promise<OpenSession> {
    const project = await this.project(folder);
    const id = findSessionId(project.repository, name);
    const home = await workspaceOf(project, id);
    const workspace = { ...home, host: { ...this.host, cwd: home.repository.root } };
    return { workspace, journal: findSession(workspace.repository, id) };
  }

  sessionIn(params: Params): Promise<OpenSession> {
    return this.session(params.text("project"), params.text("session"));
  }

  /**
   * The session's worktree if the address names a session, or else the project's. An invalid config is refused, since
   * it may exclude the very file. A session's own views only warn of one, since its last turn may be what broke it.
   */
  async worktreeIn(params: Params): Promise<Workspace> {
    const isNamed = params.optional("session") !== undefined;
    const workspace = isNamed ? (await this.sessionIn(params)).workspace : await this.project(params.text("project"));
    if (workspace.problem) throw workspace.problem;
    return workspace;
  }

  private at(location: Location): Promise<Workspace> {
    return workspaceAt({ ...this.host, cwd: location.root }, location);
  }
}
