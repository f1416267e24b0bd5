/** Reaching a remote's sessions. What is downloaded waits under refs of its own, which no other command reads. */
import { GitError } from "../../../git/base/errors";
import { type Direction, RemoteConfig } from "../../../git/remote/address";
import { Remote } from "../../../git/remote/remote";
import { lockJob } from "../../../git/repository/lock";
import type { Repository } from "../../../git/repository/repository";
import { UserError } from "../../base/errors";
import { JOURNALS, SESSION_ID } from "../../store/journal";
import { removeDownloads } from "../../store/leftovers";
import { INCOMING } from "../../store/refs";
import type { Workspace } from "../../store/workspace";

/** Each ref is an open file until all of its batch have moved. */
const REFS_PER_BATCH = 200;

export function openRemote(
  { repository, host }: Workspace,
  given: string | undefined,
  direction: Direction,
  mayPrompt: boolean,
): Remote {
  const remotes = new RemoteConfig(repository);
  const name = given ?? remotes.defaultName(direction);
  const address = name === undefined ? undefined : remotes.find(name, direction, host.cwd);
  if (address) return new Remote(repository, address, mayPrompt);
  const [first] = remotes.names;
  const usage = `\`mendcode ${direction} ${first ?? "URL"} [SESSION…]\``;
  throw new UserError(
    "not_found",
    name === undefined ? "This repository has no default remote." : `"${name}" is no remote, URL or repository.`,
    first
      ? `Name one of ${remotes.names.join(", ")} first: ${usage}`
      : `Add one with \`git remote add origin URL\`, or give its address: ${usage}`,
  );
}

/** The journals among a side's refs, by session id. Nothing else of a remote's is ever read. */
export function journalsIn(refs: ReadonlyMap<string, string | undefined>): Map<string, string> {
  const tips = new Map<string, string>();
  for (const [ref, tip] of refs) {
    const id = ref.slice(JOURNALS.length);
    if (tip && ref.startsWith(JOURNALS) && SESSION_ID.test(id)) tips.set(id, tip);
  }
  return tips;
}

/** Only one exists at a time in a repository, so any download that it finds at its start was left by a crash. */
export class Downloads implements Disposable {
  private readonly lock: Disposable;
  private readonly failures = new Map<string, GitError>();

  /** `offered` has the newest commit of each of the remote's journals. */
  constructor(
    private readonly repository: Repository,
    private readonly remote: Remote,
    private readonly offered: ReadonlyMap<string, string>,
  ) {
    this.lock = lockJob(repository, "share");
    removeDownloads(repository);
  }

  download(ids: readonly string[]): void {
    try {
      this.remote.fetch(ids.map((id) => JOURNALS + id));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // Git fails the whole fetch if one ref fails, so each is tried again alone.
      if (ids.length > 1) for (const id of ids) this.download([id]);
      else for (const id of ids) this.failures.set(id, error);
      return;
    }
    for (let start = 0; start < ids.length; start += REFS_PER_BATCH)
      this.hold(ids.slice(start, start + REFS_PER_BATCH));
  }

  tip(id: string): string {
    const tip = this.repository.refs.read(INCOMING + id);
    if (tip) return tip;
    throw this.failures.get(id) ?? new GitError("git_failed", "git did not bring it.", "Run the command again.");
  }

  /** The newest journal commit of each of these sessions that has been downloaded. */
  tipsOf(ids: readonly string[]): string[] {
    return ids.flatMap((id) => this.repository.refs.read(INCOMING + id) ?? []);
  }

  [Symbol.dispose](): void {
    using _lock = this.lock;
    removeDownloads(this.repository);
  }

  /** Keeps `gc` from deleting what was brought. A journal that was replaced since it was offered has not come. */
  private hold(ids: readonly string[]): void {
    const { refs, objects } = this.repository;
    const moves = ids.flatMap((id) => {
      const name = INCOMING + id;
      const tip = this.offered.get(id);
      return tip && objects.holds(tip) ? [{ name, id: tip, expected: refs.read(name) }] : [];
    });
    refs.update(...moves);
  }
}
