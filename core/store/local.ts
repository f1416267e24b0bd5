/** State that belongs to this machine. Each piece is a ref to a parentless commit whose message body is JSON. */
import * as z from "zod/mini";
import { shortHash } from "../../git/discovery";
import { GitError } from "../../git/errors";
import { readCommit, writeCommit } from "../../git/objects/commit";
import { writeTree } from "../../git/objects/tree";
import type { Repository } from "../../git/repository";
import { parseStored } from "../../git/stored-json";
import type { Workspace } from "../workspace";
import { JOURNALS } from "./journal";

export const LOCAL = "refs/mendcode/local/";

export function messageBody(message: string): string {
  return message.slice(message.indexOf("\n\n") + 2).trimEnd();
}

export class LocalState<T> {
  constructor(
    readonly folder: string,
    private readonly schema: z.ZodMiniType<T>,
  ) {}

  ref(key: string): string {
    return `${LOCAL}${this.folder}/${key}`;
  }

  /** What is damaged counts as unset: it holds no history, and the next write replaces it. */
  read(repository: Repository, key: string): T | undefined {
    const id = repository.refs.read(this.ref(key));
    try {
      return id
        ? parseStored(this.schema, messageBody(readCommit(repository.objects, id).message), this.ref(key))
        : undefined;
    } catch (error) {
      if (error instanceof GitError && error.code === "damaged") return undefined;
      throw error;
    }
  }

  write({ repository, host }: Workspace, key: string, value: T): void {
    if (Bun.deepEquals(this.read(repository, key), value)) return;
    const { objects, refs } = repository;
    const message = `mendcode: local state\n\n${JSON.stringify(value)}`;
    const id = writeCommit(objects, { tree: writeTree(objects, []), parents: [], at: host.now(), message });
    repository.moveRef(this.ref(key), id, refs.read(this.ref(key)));
  }
}

/** A process, told apart from a later one with the same number by its start. */
export const Owner = z.object({ pid: z.number(), started: z.string(), machine: z.string() });
export type Owner = z.infer<typeof Owner>;

/** By worktree key. */
export const worktreeState = new LocalState(
  "worktrees",
  z.looseObject({
    current: z.string(),
    /** What was current before. It stands in if a crash kept `current` from ever getting its journal. */
    previous: z.optional(z.string()),
    /** Sessions that may have a turn running here. Their journals know for sure. */
    active: z.array(z.string()),
    /** `resume` has started this agent afresh, so its next new conversation here belongs to that session. */
    awaited: z.optional(z.object({ agent: z.string(), session: z.string() })),
  }),
);

const Home = z.looseObject({
  worktree: z.string(),
  directory: z.string(),
  /** The process whose end also ends the running turn. */
  owner: z.optional(Owner),
  /** The agent's own log. */
  log: z.optional(z.string()),
  /** The id of a turn that `send` runs. Its owner ends it, whatever the agent's hooks and log say. */
  driven: z.optional(z.string()),
  /** The agent's own id for that turn's prompt, which is known only once the turn has begun. */
  promptId: z.optional(z.string()),
});
export type Home = z.infer<typeof Home>;

/** By session id: where the session was last recorded. */
export const sessionHome = new LocalState("sessions", Home);

const Knowledge = z.object({
  /** The newest turn that the conversation holds. It holds those before it too, less the `missed`. */
  last: z.optional(z.number()),
  missed: z.optional(z.array(z.number())),
  /** The part of that turn which it knows to have been undone. */
  part: z.optional(z.number()),
});

const Binding = z.looseObject({
  session: z.string(),
  nativeId: z.optional(z.string()),
  log: z.optional(z.string()),
  ...Knowledge.shape,
  /** What it knew before the newest turn told it more. If that turn fails, it is told again. */
  before: z.optional(Knowledge),
  /** It holds an undone turn, and has only been told to disregard it. */
  isStale: z.optional(z.boolean()),
  /** How many revisions the live turns had when it was rebuilt. It knows no later one. */
  revisions: z.optional(z.number()),
});
export type Binding = z.infer<typeof Binding>;

/** By `bindingKey`: the session that an agent's conversation is recorded in, and how much of it the model knows. */
export const agentBinding = new LocalState("agents", Binding);

/** By session id: the binding key of each agent's latest conversation. */
export const sessionConversations = new LocalState(
  "conversations",
  z.looseObject({ latest: z.array(z.object({ agent: z.string(), key: z.string() })) }),
);

/** A prompt as git may hold it. With `original`, that file has its secrets and the content of its attachments. */
export const Unsent = z.object({
  text: z.string(),
  attachments: z.optional(z.array(z.object({ name: z.string(), mime: z.string(), bytes: z.number() }))),
  original: z.optional(z.string().check(z.regex(/^\w+$/))),
});
export type Unsent = z.infer<typeof Unsent>;

/** By session id: a prompt that has not been sent yet. */
export const sessionDraft = new LocalState("drafts", z.looseObject(z.partial(Unsent).shape));

export function bindingKey(repository: Repository, agent: string, nativeId: string): string {
  return `${agent}-${shortHash(`${repository.worktreeKey}\0${nativeId}`)}`;
}

export function currentSessionId(repository: Repository): string | undefined {
  const state = worktreeState.read(repository, repository.worktreeKey);
  return [state?.current, state?.previous].find((id) => id && repository.refs.read(JOURNALS + id));
}

export function activeSessionIds(repository: Repository): string[] {
  return worktreeState.read(repository, repository.worktreeKey)?.active ?? [];
}

/** Makes a session this worktree's current one, and this worktree its home. Call it before the journal's commit. */
export function adoptSession(
  workspace: Workspace,
  id: string,
  home: Pick<Home, "owner" | "log" | "driven"> = {},
  active?: string[],
): void {
  const { repository } = workspace;
  const { worktreeKey: worktree, root: directory } = repository;
  // A switch to a session whose turn is running leaves that turn as it is.
  const { driven, promptId } = ("driven" in home ? undefined : sessionHome.read(repository, id)) ?? {};
  sessionHome.write(workspace, id, { worktree, directory, driven, promptId, ...home });
  const state = worktreeState.read(repository, worktree);
  const previous = state?.current === id ? state.previous : currentSessionId(repository);
  worktreeState.write(workspace, worktree, { ...state, current: id, previous, active: active ?? state?.active ?? [] });
}
