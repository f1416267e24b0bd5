/** Finds what is to be purged, and writes history again without it. No ref moves. */
import { plannedDeletion } from "../../../git/maintenance/deletion";
import { localIds, looseIds, OUR_PACKS } from "../../../git/maintenance/inventory";
import { commitsAmong, reachability, reachableFrom } from "../../../git/maintenance/reachability";
import { PackWriter } from "../../../git/objects/pack-writer";
import { TreeReader } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { shareNewFiles } from "../../../git/repository/shared-permissions";
import { asUserError, UserError } from "../../base/errors";
import { JOURNALS, type Journal, SESSIONS } from "../../store/journal";
import { ourTips, requireSoundRefs } from "../../store/refs";
import { requireSession } from "../../store/sessions";
import { CommitPurger } from "./commits";
import { rewriteJournal } from "./journals";
import type { Scrubber } from "./scrubber";

export interface SearchedSession {
  old: Journal;
  /** Undefined if the session holds none of it. */
  purged: Journal | undefined;
}

export function partOfOurRecords(where: string): UserError {
  const message = `That text is part of mendcode's own records (${where}), so it cannot be purged. Nothing was changed.`;
  return new UserError("invalid_input", message, "Give the whole secret, which is longer and more particular.");
}

/** A session that cannot be read cannot be cleaned either, and passing over it would leave the secret unsaid. */
function inSession<T>(id: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const known = asUserError(error);
    if (known?.code !== "damaged") throw error;
    throw new UserError(
      "damaged",
      `Session ${id} is damaged, so nothing was purged. ${known.message}`,
      `Run \`mendcode doctor --fix\`. To give the session up, ` +
        `delete ${SESSIONS}${id} and ${JOURNALS}${id} with \`git update-ref -d\`.`,
    );
  }
}

/** Searching all history needs only the packing lock. `catchUp` needs the repository's too, and costs what changed. */
export class PurgeSearch {
  readonly commits: CommitPurger;
  /** Unreachable objects that hold it: snapshots that no turn kept, or what an earlier run left. */
  readonly looseEnds = new Set<string>();
  private searched = new Map<string, SearchedSession>();
  /** The commits below which all is among `candidates`. */
  private readonly walked: string[];
  private readonly looseBefore: Set<string>;
  private readonly abandoned: string[];
  /** The commits below which the text is known to be gone. */
  private cleared: string[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly scrubber: Scrubber,
  ) {
    const { objects } = repository;
    requireSoundRefs(repository);
    this.commits = new CommitPurger(objects, scrubber);
    this.looseBefore = new Set(looseIds(objects));
    this.walked = ourTips(repository);
    const { needed, abandoned } = reachability(repository, new Map<string, string>());
    this.abandoned = [...abandoned.keys()];
    for (const id of [...this.holdersAmong(localIds(objects).difference(needed)), ...plannedDeletion(repository)])
      if (!needed.has(id) && objects.has(id)) this.looseEnds.add(id);
    this.intoOnePack(() => this.rewriteSessions());
    this.assertGone();
  }

  get sessions(): SearchedSession[] {
    return [...this.searched.values()];
  }

  /** Takes in the turns that have been recorded during the search. */
  catchUp(): void {
    if (!this.rewriteSessions()) return;
    this.repository.objects.flush();
    this.assertGone();
  }

  /** The objects that may have to go, as history stood when the search began. It needs no lock. */
  candidates(): string[] {
    return [...reachableFrom(this.repository, this.walked).keys(), ...this.abandoned, ...this.looseEnds];
  }

  /** Those that have been written since. */
  lateCandidates(): string[] {
    const { repository } = this;
    const written = looseIds(repository.objects).filter((id) => !this.looseBefore.has(id));
    const tips = [...ourTips(repository), ...(commitsAmong(repository, written).ours ?? [])];
    const late = new Set(tips).difference(new Set(this.walked));
    const reached = late.size > 0 ? reachableFrom(repository, late, this.walked).keys() : [];
    return [...reached, ...this.holdersAmong(written)];
  }

  private intoOnePack(write: () => void): void {
    const { objects, config } = this.repository;
    using _shared = shareNewFiles(config);
    using pack = new PackWriter(`${objects.directory}/pack`, objects.hashName, `${OUR_PACKS}_purge`);
    using _diverted = objects.divertTo(pack, "new");
    write();
    pack.seal();
    pack.publish(OUR_PACKS);
    objects.rescan();
  }

  /** Rewrites the sessions that are new or have changed since the last call. False if there were none. */
  private rewriteSessions(): boolean {
    const { repository, scrubber, commits, searched: earlier } = this;
    let hasNews = false;
    this.searched = new Map();
    for (const [ref, tip] of repository.refs.list(JOURNALS)) {
      const id = ref.slice(JOURNALS.length);
      let session = earlier.get(id);
      if (!session || session.old.stored !== tip) {
        const old = inSession(id, () => requireSession(repository, id));
        session = { old, purged: inSession(id, () => rewriteJournal(old, scrubber, commits)) };
        session.purged?.writeStaged();
        hasNews = true;
      }
      this.searched.set(id, session);
    }
    return hasNews;
  }

  /** Those of these objects that hold the text, and all that lies under a purged path in one of the trees. */
  private holdersAmong(ids: Iterable<string>): string[] {
    const { repository, scrubber } = this;
    const { objects } = repository;
    const commits = new CommitPurger(objects, scrubber);
    const found: string[] = [];
    for (const id of ids) {
      const object = objects.find(id);
      if (object && scrubber.isIn(object.content)) found.push(id);
      for (const path of object?.type === "tree" ? scrubber.paths : []) {
        try {
          const entry = new TreeReader(objects).find(id, path);
          if (entry) commits.remove(entry, path);
        } catch {
          // Parts of an unreachable tree may be gone already.
        }
      }
    }
    return [...found, ...commits.removed];
  }

  /** Text can also be part of the format itself, such as a key's name or a session's id. No rewriting removes that. */
  private assertGone(): void {
    const { repository, scrubber } = this;
    if (!scrubber.hasTexts) return;
    const tips = this.sessions.flatMap(({ old, purged }) => (purged ?? old).tip ?? []);
    for (const [id, path] of reachableFrom(repository, new Set(tips).difference(new Set(this.cleared)), this.cleared)) {
      const object = repository.objects.find(id);
      if (object && scrubber.isIn(object.content)) throw partOfOurRecords(path || object.type);
    }
    this.cleared = tips;
  }
}
