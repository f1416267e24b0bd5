import { UserError } from "../base/errors";
import { idsMatching } from "../base/pick";
import { sessionSummaries } from "../index/summaries";
import { ancestorsOf } from "../store/family";
import { grantedSessions } from "../store/grants";
import type { Journal } from "../store/journal";
import { requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";

/** Why an agent may see a session. It may organise, as by renaming, only its `own` session and a `descendant`. */
export type Relation = "own" | "descendant" | "mentioned" | "project";

const ASK_THE_USER =
  "The user can open another by writing @thread:<id> in a prompt, or with recall.sessions in their config.";

function unknownCaller(): UserError {
  return new UserError(
    "not_found",
    "mendcode cannot tell which session is yours: it is recording no turn of this agent, or several at once.",
    "The user can check the hooks with `mendcode status`, or start the server as `mendcode mcp --session ID`.",
  );
}

/** The sessions that one call may touch. Make a new one for each call: grants, forks and config all change. */
export class Access {
  private readonly relations = new Map<string, Relation>();
  private readonly granted: string[];

  /** `own` is undefined for an agent whose session is not known. */
  constructor(
    readonly workspace: Workspace,
    readonly own: string | undefined,
  ) {
    const { repository, config } = workspace;
    const seesProject = config.recall.sessions === "project";
    if (own === undefined && !seesProject) throw unknownCaller();
    this.granted = own === undefined ? [] : grantedSessions(requireSession(repository, own));
    for (const { id, state } of sessionSummaries(repository).sessions) {
      if (id === own) this.relations.set(id, "own");
      else if (own !== undefined && ancestorsOf(state).includes(own)) this.relations.set(id, "descendant");
      else if (this.granted.includes(id)) this.relations.set(id, "mentioned");
      else if (seesProject) this.relations.set(id, "project");
    }
  }

  get sessions(): string[] {
    return [...this.relations.keys()];
  }

  /** Whether the user has opened an unrecorded conversation to this session. No setting does that. */
  wasOpened(conversation: string): boolean {
    return this.granted.includes(conversation);
  }

  relationTo(id: string): Relation | undefined {
    return this.relations.get(id);
  }

  /**
   * A session by id or id prefix, by default the agent's own. A session that the agent may not see gets the same error
   * as one that does not exist.
   */
  readable(name = this.own): Journal {
    if (name === undefined) throw unknownCaller();
    const [id, ...others] = idsMatching(this.sessions, name);
    if (id === undefined) throw new UserError("not_found", "No session with that id is open to you.", ASK_THE_USER);
    if (others.length > 0)
      throw new UserError("ambiguous", "Several sessions' ids start like that.", "Give the whole id.");
    return requireSession(this.workspace.repository, id);
  }

  changeable(name?: string): string {
    const { id } = this.readable(name);
    if (id === this.own || this.relationTo(id) === "descendant") return id;
    throw new UserError(
      "invalid_input",
      `The title, notes, link and standing of session ${id} are read-only to you.`,
      "You can change those of your own session and its forks.",
    );
  }
}
