/** State that belongs to this machine. Each piece is a JSON file in the local store. */

import * as is from "../../git/base/schema";
import { shortHash } from "../../git/base/short-hash";
import { parseStored } from "../../git/base/stored-json";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { Owner } from "../base/processes";
import { JOURNALS } from "./journal";
import { unmigrated } from "./unmigrated";
import type { LockedWorkspace } from "./workspace";
import { ensureIdentity, hasIdentity } from "./worktree-identity";

export class LocalState<T> {
  constructor(
    readonly folder: string,
    private readonly schema: is.Parser<T>,
    /** What a stored value means in the worktree that reads it. */
    private readonly interpret: (value: T, repository: Repository) => T | undefined = (value) => value,
  ) {}

  /** Its name in the local store. */
  name(key: string): string {
    return `${this.folder}/${key}`;
  }

  keys(repository: Repository): string[] {
    const prefix = this.name("");
    const earlier = [...(unmigrated(repository)?.state.keys() ?? [])].filter((name) => name.startsWith(prefix));
    return [...new Set([...repository.local.keys(this.folder), ...earlier.map((name) => name.slice(prefix.length))])];
  }

  /** The JSON as it is stored. */
  text(repository: Repository, key: string): string | undefined {
    return unmigrated(repository)?.state.get(this.name(key)) ?? repository.local.read(this.name(key));
  }

  /** What is damaged counts as unset: it holds no history, and the next write replaces it. */
  read(repository: Repository, key: string): T | undefined {
    const text = this.text(repository, key);
    const value = text === undefined ? undefined : unlessDamaged(() => parseStored(this.schema, text, this.name(key)));
    return value === undefined ? undefined : this.interpret(value, repository);
  }

  write({ repository, lock }: LockedWorkspace, key: string, value: T): void {
    if (Bun.deepEquals(this.read(repository, key), value)) return;
    repository.local.write(lock, this.name(key), JSON.stringify(value));
  }

  remove({ repository, lock }: LockedWorkspace, key: string): void {
    repository.local.remove(lock, [this.name(key)]);
  }
}

/** The ids of the shown session's turns that are not in the files, and of other turns of its family that are. */
const Mismatch = is.object({ lacking: is.array(is.string()), extra: is.array(is.string()) });
export type Mismatch = is.Infer<typeof Mismatch>;

/** By worktree key. */
export const worktreeState = new LocalState(
  "worktrees",
  is.looseObject({
    current: is.string(),
    /** What was current before. It stands in if a crash kept `current` from ever getting its journal. */
    previous: is.optional(is.string()),
    /** Sessions that may have a turn running here. Their journals know for sure. */
    active: is.array(is.string()),
    /** `resume` has started this agent afresh, so its next new conversation here belongs to that session. */
    awaited: is.optional(is.object({ agent: is.string(), session: is.string() })),
    /** By the id of a family's first session: the member whose files are here. */
    shows: is.optional(is.record(is.string())),
    /** By the same id, where the files do not hold just that member's turns. */
    mismatches: is.optional(is.record(Mismatch)),
    /** Only for a linked worktree, whose name git may give to a later one. */
    identity: is.optional(is.string()),
  }),
  (state, { location }) => (hasIdentity(location, state.identity) ? state : undefined),
);

const Home = is.looseObject({
  worktree: is.string(),
  directory: is.string(),
  /** Only for a linked worktree. */
  identity: is.optional(is.string()),
  /** True or absent. The session has turns or undos that the files there have not followed. */
  isBehind: is.optional(is.boolean()),
  /** The process whose end also ends the running turn. */
  owner: is.optional(Owner),
  /** The agent's own log. */
  log: is.optional(is.string()),
  /** The id of a turn that `send` runs. Its owner ends it, whatever the agent's hooks and log say. */
  driven: is.optional(is.string()),
  /** The agent's own id for that turn's prompt, which is known only once the turn has begun. */
  promptId: is.optional(is.string()),
});
export type Home = is.Infer<typeof Home>;

/** Stands for the key and the identity of a worktree that has been removed. */
export const GONE = "gone";

/** By session id: where the session was last recorded. */
export const sessionHome = new LocalState("sessions", Home, (home, { worktreeKey, location }) =>
  home.worktree === worktreeKey && !hasIdentity(location, home.identity) ? { ...home, worktree: GONE } : home,
);

const Knowledge = is.object({
  /** The newest turn that the conversation holds. It holds all earlier turns too, except those in `missed`. */
  last: is.optional(is.number()),
  missed: is.optional(is.array(is.number())),
  /** Turns that it holds besides: they came while it was behind, and it could not be brought up to date. */
  extra: is.optional(is.array(is.number())),
  /** The tool call of the turn `last` from which the model has been told that it was undone. */
  part: is.optional(is.number()),
});

const Binding = is.looseObject({
  session: is.string(),
  nativeId: is.optional(is.string()),
  log: is.optional(is.string()),
  ...Knowledge.shape,
  /** What the conversation held before the newest turn. If that turn fails, the model is told the difference again. */
  before: is.optional(Knowledge),
  /** The conversation still holds an undone turn, and the model has only been told to disregard it. */
  isStale: is.optional(is.boolean()),
  /** True or absent. It was rebuilt with markers in place of secrets, and the model has not been told what they are. */
  hasMarkers: is.optional(is.boolean()),
  /** How many revisions the live turns had when the conversation was rebuilt. It holds no later revision. */
  revisions: is.optional(is.number()),
  /** How many turns' reasoning the user had dropped when the conversation was rebuilt. */
  droppedReasoning: is.optional(is.number()),
});
export type Binding = is.Infer<typeof Binding>;

/** By `bindingKey`: the session that an agent's conversation is recorded in, and how much of it the model knows. */
export const agentBinding = new LocalState("agents", Binding);

/** By session id: the binding key of each agent's latest conversation. */
export const sessionConversations = new LocalState(
  "conversations",
  is.looseObject({ latest: is.array(is.object({ agent: is.string(), key: is.string() })) }),
);

/** A waiting prompt, redacted. `original` names a file outside git with the text as typed and the attachments. */
export const Unsent = is.object({
  text: is.string(),
  attachments: is.optional(is.array(is.object({ name: is.string(), mime: is.string(), bytes: is.number() }))),
  original: is.optional(is.string(/^\w+$/)),
});
export type Unsent = is.Infer<typeof Unsent>;

/** By session id: a prompt that has not been sent yet. */
export const sessionDraft = new LocalState(
  "drafts",
  is.looseObject({
    ...Unsent.shape,
    text: is.optional(is.string()),
    /** True or absent. The user put it aside for later, so it outlasts the turns of other prompts. */
    isParked: is.optional(is.boolean()),
  }),
);

export function bindingKey(repository: Pick<Repository, "worktreeKey">, agent: string, nativeId: string): string {
  return `${agent}-${shortHash(`${repository.worktreeKey}\0${nativeId}`)}`;
}

export function currentSessionId(repository: Repository): string | undefined {
  const state = worktreeState.read(repository, repository.worktreeKey);
  return [state?.current, state?.previous].find((id) => id && repository.refs.read(JOURNALS + id));
}

export function activeSessionIds(repository: Repository): string[] {
  return worktreeState.read(repository, repository.worktreeKey)?.active ?? [];
}

export interface Adoption extends Pick<Home, "owner" | "log" | "driven" | "isBehind"> {
  /** The sessions that may have a turn running here from now on. */
  active?: string[];
  /** The id of the first session of its family, if it is a fork. */
  family?: string;
}

/** Makes a session this worktree's current one, and this worktree its home. Call it before the journal's commit. */
export function adoptSession(workspace: LockedWorkspace, id: string, adoption: Adoption = {}): void {
  const { repository } = workspace;
  const { worktreeKey: worktree, root: directory, location } = repository;
  const { active, family = id, ...home } = adoption;
  const identity = location.gitDir === location.commonDir ? undefined : ensureIdentity(workspace);
  // A switch to a session whose turn is running leaves that turn as it is.
  const { driven, promptId } = ("driven" in home ? undefined : sessionHome.read(repository, id)) ?? {};
  sessionHome.write(workspace, id, { worktree, directory, identity, driven, promptId, ...home });
  const state = worktreeState.read(repository, worktree);
  const previous = state?.current === id ? state.previous : currentSessionId(repository);
  const hasForks = family !== id || state?.shows?.[family] !== undefined;
  worktreeState.write(workspace, worktree, {
    ...state,
    current: id,
    previous,
    active: active ?? state?.active ?? [],
    shows: hasForks ? { ...state?.shows, [family]: id } : state?.shows,
    identity,
  });
}
