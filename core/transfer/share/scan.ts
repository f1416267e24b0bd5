/** Goes through all that a push would send and the remote lacks: undone turns, steps and the journal included. */

import { childPath } from "../../../git/base/paths";
import { type Commit, readCommit } from "../../../git/objects/commit";
import { FOLDER, LINK, readTree } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { isCredentialFile } from "../../secrets/credential-files";
import type { Mask } from "../../secrets/mask";
import { atTheGate } from "../../secrets/rule-set";
import { unnumbered } from "../../secrets/unnumbered";
import { decodeMessage, JOURNAL_FILES } from "../../store/commit-format";
import { stepTreesIn } from "../../store/journal-commit";
import { knownSecrets } from "../../store/known-secrets";
import { readStepList } from "../../store/step-list";
import { credentialLine, recordHoldsCredential } from "./credentials";
import { type FolderRules, PathRules } from "./path-rules";

export interface Finding {
  kind: "credential" | "ignored" | "filtered";
  /** A file of the project. Without one, it is in the conversation or the journal. */
  path?: string;
  line?: number;
  /** The first place that holds it, such as `turn 3`. */
  where: string;
}

export interface ScanResult {
  /** The paths of which some version would leave. */
  files: string[];
  /** Of those versions and the conversation, before compression. */
  bytes: number;
  findings: Finding[];
}

/** How git-crypt's files begin while the repository is locked. */
const CIPHERTEXT = "\0GITCRYPT";
/** Of a journal's files, the steps are scanned last, and the rest of these only repeat what its events say. */
const PASSED_OVER = new Set<string>(Object.values(JOURNAL_FILES).filter((name) => name !== JOURNAL_FILES.format1Event));
const IN_A_STEP = "a tool call's snapshot";

/** Where a finding is, in the user's words. */
function placeOf(commit: Commit): string {
  const message = decodeMessage(commit.message);
  if (message?.type === "journal") return `the event ${message.eventType}`;
  if (message?.type === "step") return IN_A_STEP;
  const trailers = message?.type === "session" ? message.trailers : {};
  if (trailers.Turn !== undefined) return `turn ${trailers.Turn}`;
  return trailers.Kind === "start" ? "the start" : "edits between turns";
}

/** Shared by the sessions of one push, which mostly hold the same files. */
export class Scanner {
  private readonly rules: PathRules;
  private readonly gate: Mask;
  private readonly blobs = new Map<string, { bytes: number; line?: number; isCiphertext: boolean }>();

  /** `known` is what the remote has already. */
  constructor(
    private readonly repository: Repository,
    private readonly known: ReadonlySet<string>,
  ) {
    this.rules = new PathRules(repository);
    this.gate = atTheGate(unnumbered(knownSecrets(repository)));
  }

  /** `projectTrees` are the project's own commits on which the session's turns ran. */
  scan(tip: string, projectTrees: readonly string[]): ScanResult {
    const { objects } = this.repository;
    const findings = new Map<string, Finding>();
    const plain = new Map<string, string>();
    const files = new Set<string>();
    const sizes = new Map<string, number>();
    const seen = new Set<string>();
    const isNew = (id: string, context = "") => {
      const key = `${id} ${context}`;
      if (this.known.has(id) || seen.has(key)) return false;
      seen.add(key);
      return true;
    };
    const find = (finding: Finding) => {
      const key = `${finding.kind} ${finding.path ?? finding.where}`;
      if (!findings.has(key)) findings.set(key, finding);
    };

    const folder = (id: string, parent: string, outer: FolderRules, where: string): void => {
      if (!isNew(id, `${parent} ${outer.key}`)) return;
      const tree = readTree(objects, id);
      const rules = this.rules.enter(outer, parent, tree);
      for (const [name, entry] of tree) {
        const path = childPath(parent, name);
        if (entry.mode === FOLDER) folder(entry.id, path, rules, where);
        if (entry.mode === FOLDER || !isNew(entry.id, `${path} ${rules.key}`)) continue;
        const { bytes, line, isCiphertext } = this.blob(entry.id);
        files.add(path);
        sizes.set(entry.id, bytes);
        if (line || isCredentialFile(path)) find({ kind: "credential", path, line, where });
        if (this.rules.isIgnored(rules, path, projectTrees)) find({ kind: "ignored", path, where });
        if (entry.mode === LINK || isCiphertext) continue;
        if (rules.filters.matches(path, false)) find({ kind: "filtered", path, where });
        else if (!plain.has(path)) plain.set(path, where);
      }
    };
    const records = (id: string, where: string, isTop = true): void => {
      for (const [name, entry] of readTree(objects, id)) {
        if (isTop && name === "worktree") folder(entry.id, "", this.rules.top, where);
        else if ((isTop && PASSED_OVER.has(name)) || !isNew(entry.id)) continue;
        else if (entry.mode === FOLDER) records(entry.id, where, false);
        else {
          const content = objects.read(entry.id, "blob");
          sizes.set(entry.id, content.length);
          if (recordHoldsCredential(name, content, this.gate)) find({ kind: "credential", where });
        }
      }
    };

    const commits = this.newCommits(tip);
    for (const commit of commits) {
      // The commit before may be on the remote already.
      for (const { tree } of [...commit.parents.map((id) => readCommit(objects, id)), commit]) {
        const meta = readTree(objects, tree).get("meta");
        if (meta) this.rules.noteSnapshot(meta.id);
      }
      records(commit.tree, placeOf(commit));
    }
    for (const list of commits.flatMap(({ tree }) => stepTreesIn(objects, readTree(objects, tree)))) {
      if (isNew(list)) for (const step of readStepList(objects, list)) records(step.id, IN_A_STEP);
    }
    for (const path of this.rules.filteredNow([...plain.keys()]))
      find({ kind: "filtered", path, where: plain.get(path) ?? "" });
    const bytes = sizes.values().reduce((sum, size) => sum + size, 0);
    return { files: [...files].sort(), bytes, findings: [...findings.values()] };
  }

  /** Oldest first, and format 1's steps last, so that a finding names the first turn that holds it. */
  private newCommits(tip: string): Commit[] {
    const ids = new Set([tip]);
    const commits: Commit[] = [];
    for (const id of ids) {
      if (this.known.has(id)) continue;
      const commit = readCommit(this.repository.objects, id);
      commits.push(commit);
      for (const parent of commit.parents) ids.add(parent);
    }
    const steps = new Set(commits.filter(({ message }) => decodeMessage(message)?.type === "step"));
    return commits.reverse().sort((a, b) => Number(steps.has(a)) - Number(steps.has(b)) || a.at - b.at);
  }

  private blob(id: string) {
    let facts = this.blobs.get(id);
    if (!facts) {
      const content = this.repository.objects.read(id, "blob");
      const isCiphertext = content.toString("latin1", 0, CIPHERTEXT.length) === CIPHERTEXT;
      facts = { bytes: content.length, line: credentialLine(content, this.gate), isCiphertext };
      this.blobs.set(id, facts);
    }
    return facts;
  }
}
