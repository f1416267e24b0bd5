import { afterAll, beforeAll, expect, test } from "bun:test";
import { transcriptHash } from "../../../../core/model/fingerprint";
import { NO_USAGE, type Transcript } from "../../../../core/model/transcript";
import { Journal } from "../../../../core/store/journal";
import { addStep } from "../../../../core/store/steps";
import { writeSessionCommit } from "../../../../core/store/turn-commit";
import { readCommit, writeCommit } from "../../../../git/objects/commit";
import {
  blobEntry,
  editTree,
  folderEntry,
  LINK,
  type TreeEntry,
  TreeReader,
  writeTree,
} from "../../../../git/objects/tree";
import { repositoryAt } from "../../../../git/repository/discovery";
import { Repository } from "../../../../git/repository/repository";
import { emptyMeta, emptySnapshot, type SnapshotMeta, USUAL_MODES, writeMeta } from "../../../../git/snapshot/snapshot";
import type { Sandbox } from "../../../support/sandbox";
import { JOURNAL, sessionsOf, Team } from "../../../support/scenarios/team";

type Entries = [string, TreeEntry][];

/** Writes sessions that mendcode never would. */
class Forger {
  readonly repository: Repository;

  constructor(repo: Sandbox) {
    const location = repositoryAt(repo.root);
    if (!location) throw new Error("no repository");
    this.repository = new Repository(location, repo.env);
  }

  file = (text = "planted") => blobEntry(this.repository.objects.write("blob", text));
  link = (target: string) => ({ ...this.file(target), mode: LINK });
  folder = (...entries: Entries) => folderEntry(writeTree(this.repository.objects, entries));

  /** One turn, which writes a harmless file and then the entries. */
  session(
    id: string,
    entries: Entries = [],
    notes: Partial<SnapshotMeta> = {},
    prompt = "Forged",
    steps?: string,
  ): Journal {
    const { objects } = this.repository;
    const [at, project] = [1000, {}];
    const shared = { at, subject: "Forged", trailers: {} };
    const base = writeSessionCommit(objects, { ...shared, parent: undefined, snapshot: emptySnapshot(objects) });
    const files = this.folder(["+first", this.file()], ...entries).id;
    const snapshot = { files, meta: writeMeta(objects, USUAL_MODES, { ...emptyMeta(), ...notes }) };
    const result = { outcome: "completed", usage: NO_USAGE } as const;
    const transcript: Transcript = { ...result, format: 1, turnId: id, prompt, items: [], paths: [] };
    const commit = writeSessionCommit(objects, { ...shared, parent: base, snapshot, transcript });
    const span = {
      base,
      commit,
      steps,
      hasSnapshot: true,
      digest: transcriptHash({ ...transcript, prompt: "Forged" }),
    };
    const turn = { number: 1, turnId: id, at, base, project, preview: prompt, agent: "run", hasSnapshot: true };
    const journal = new Journal(this.repository, id);
    journal.append({ type: "session_started", at, format: 1, id });
    journal.append({
      type: "turn_begun",
      at,
      prompt,
      turn: { ...turn, kind: "turn", continues: false, activity: { watch: "ends", open: [] } },
    });
    journal.append({ type: "turn_ended", at, span, project, ...result });
    return journal;
  }

  /** The journal's newest commit, with one of its files changed. */
  edit({ tip = "" }: Journal, path: string, change: (text: string) => string, subject?: string): string {
    const { objects } = this.repository;
    const commit = readCommit(objects, tip);
    const entry = new TreeReader(objects).find(commit.tree, path);
    const text = change(objects.read(entry?.id ?? "", "blob").toString());
    const tree = editTree(objects, commit.tree, [[path, this.file(text)]]);
    return writeCommit(objects, { ...commit, tree, message: subject ?? commit.message });
  }
}

const HOSTILE_TREES: Record<string, (forger: Forger, outside: string) => [Entries, Partial<SnapshotMeta>?]> = {
  "dot-dot": (f) => [[["..", f.folder(["planted", f.file()])]]],
  absolute: (f, outside) => [[[`${outside}/planted`, f.file()]]],
  "git-upper-case": (f) => [[["sub", f.folder([".GIT", f.folder(["config", f.file()])])]]],
  "git-short-name": (f) => [[["git~1", f.folder(["config", f.file()])]]],
  "git-invisible": (f) => [[[".g\u200cit", f.file()]]],
  "link-and-path": (f, outside) => [
    [
      ["door", f.link(outside)],
      ["door/planted", f.file()],
    ],
  ],
  "link-and-folder": (f, outside) => [
    [
      ["door", f.link(outside)],
      ["door", f.folder(["planted", f.file()])],
    ],
  ],
  "link-and-note": (f, outside) => [[["door", f.link(outside)]], { emptyFolders: ["door/planted"] }],
  "dot-dot-note": () => [[], { emptyFolders: ["../planted"] }],
};

const BAD_JOURNALS: Record<string, [(forger: Forger, id: string) => string | undefined, string]> = {
  "another-id": [(f) => f.session("other").tip, "is not that session's"],
  "wrong-head": [
    (f, id) => f.edit(f.session(id), "head.json", (text) => text.replace('"last": 1', '"last": 0')),
    "stored state",
  ],
  "wrong-record": [
    (f, id) => f.edit(f.session(id), "turns/0/00/01.json", (text) => text.replace("Forged", "Other")),
    "record of turn 1",
  ],
  "wrong-order": [
    (f, id) => f.edit(f.session(id), "events-1.jsonl", () => '{"type":"redone","at":1,"groups":1}', "redone"),
    "out of order",
  ],
  "wrong-talk": [(f, id) => f.session(id, [], {}, "Changed").tip, "not the one that was recorded"],
  "stray-commit": [
    (f, id) =>
      f.edit(f.session(id), "events-1.jsonl", (text) => text.replace(/"base":"\w+"/, `"base":"${"1".repeat(40)}"`)),
    "no part of",
  ],
  "stray-steps": [
    (f, id) =>
      f.edit(f.session(id), "events-1.jsonl", (text) =>
        text.replace('"span":{', `"span":{"steps":"${f.folder().id}",`),
      ),
    "no part of",
  ],
  "unsafe-step": [
    (f, id) => {
      const { objects } = f.repository;
      const snapshot = { ...emptySnapshot(objects), files: f.folder(["..", f.folder(["planted", f.file()])]).id };
      return f.session(id, [], {}, "Forged", addStep(objects, undefined, snapshot, { calls: [], named: [], marks: [] }))
        .tip;
    },
    "unsafe path",
  ],
  "later-event": [
    (f, id) => f.edit(f.session(id), "events-1.jsonl", () => '{"type":"flown","at":1}', "flown"),
    "later mendcode",
  ],
  "no-journal": [(f) => f.repository.refs.head().commit, "holds no event"],
  "set-user-id": [(f, id) => f.session(id, [], { permissions: [{ path: "+first", mode: "4755" }] }).tip, "set-user-ID"],
  bomb: [
    (f, id) => {
      let entry = f.file();
      for (let depth = 0; depth < 30; depth++) entry = f.folder(["a", entry], ["b", entry]);
      return f.session(id, [["bomb", entry]]).tip;
    },
    "more than 1000000 paths",
  ],
};

let team: Team;
let fetched: { exitCode: number; errors: Record<string, string | undefined> };

beforeAll(() => {
  team = new Team();
  const { laptop, desktop } = team;
  const forger = new Forger(laptop);
  const publish = (id: string, tip = "") =>
    forger.repository.refs.update({ name: JOURNAL + id, id: tip, expected: undefined });
  for (const [id, make] of Object.entries(HOSTILE_TREES))
    publish(id, forger.session(id, ...make(forger, desktop.home)).tip);
  for (const [id, [make]] of Object.entries(BAD_JOURNALS)) publish(id, make(forger, id));
  publish("sound", forger.session("sound").tip);
  laptop.git("push", "--quiet", "origin", `${JOURNAL}*:${JOURNAL}*`);
  const { exitCode, stdout } = desktop.run("fetch", "--json");
  const sessions: { id: string; error?: { message: string } }[] = JSON.parse(stdout).sessions;
  fetched = { exitCode, errors: Object.fromEntries(sessions.map(({ id, error }) => [id, error?.message])) };
});
afterAll(() => team[Symbol.dispose]());

test("a fetch takes the sound session and keeps no ref to the others", () => {
  expect([fetched.exitCode, sessionsOf(team.desktop)]).toEqual([1, ["sound"]]);
  const refs = team.desktop.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/mendcode");
  expect(refs.split("\n")).toEqual(["journal/sound", "sessions/sound"]);
});

test.each(Object.entries(BAD_JOURNALS))("a fetch refuses a journal with %s", (id, [, reason]) => {
  expect(fetched.errors[id]).toContain(reason);
});

test.each(Object.keys(HOSTILE_TREES))("a tree with %s is refused, and is not written even if git fetched it", (id) => {
  expect(fetched.errors[id]).toMatch(/unsafe path|two entries of one name/);
  const { desktop } = team;
  desktop.git("fetch", "--quiet", "origin", `${JOURNAL}${id}:${JOURNAL}${id}`);
  const before = desktop.state(desktop.base);
  expect(desktop.refusal("fork", "-s", id, "--worktree").code).toBe("damaged");
  desktop.run("undo", "-s", id, "--force");
  expect(desktop.run("redo", "-s", id, "--force").stderr).not.toContain("bug");
  desktop.run("undo", "-s", id, "--force");
  expect(desktop.state(desktop.base)).toEqual(before);
  expect(desktop.run("recover").exitCode).toBe(0);
  desktop.git("update-ref", "-d", JOURNAL + id);
  desktop.git("update-ref", "-d", `refs/mendcode/sessions/${id}`);
});
