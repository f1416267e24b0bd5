/**
 * Long histories, made quickly. Turns go through the real commit and journal code; only the scan of the worktree is
 * left out, and the objects reach the disk in packs.
 */

import { preview } from "../../core/base/text";
import type { Activity } from "../../core/model/calls";
import { transcriptHash } from "../../core/model/fingerprint";
import type { RunningTurn } from "../../core/model/state";
import type { Item, Transcript } from "../../core/model/transcript";
import { openWorkspace } from "../../core/record/lock";
import { RunningTurns } from "../../core/record/running-turns";
import { startSession } from "../../core/record/turns";
import type { Journal } from "../../core/store/journal";
import { adoptSession } from "../../core/store/local";
import { addStep } from "../../core/store/steps";
import { writeSessionCommit } from "../../core/store/turn-commit";
import type { Workspace } from "../../core/store/workspace";
import { FORMAT } from "../../git/base/stored-json";
import { OUR_PACKS } from "../../git/maintenance/inventory";
import { compress, type GitObject } from "../../git/objects/object";
import { ObjectStore } from "../../git/objects/store";
import { blobEntry, editTree } from "../../git/objects/tree";
import { RepositoryLock } from "../../git/repository/lock";
import type { Snapshot } from "../../git/snapshot/snapshot";
import type { Sandbox } from "../support/sandbox";

const FILES = 60;
const LINES = 40;
const PACK_KINDS = { commit: 1, tree: 2, blob: 3, tag: 4 };
const OBJECTS_PER_PACK = 30_000;
const WORDS =
  `the a to of and in is that for with this it on not be when from test file function error value return type
  request response handler cache config session token limit retry parse render update create delete module import export
  string number array object promise await timeout server client route query index schema migration build check
  because should now before after first each every missing empty invalid expected received passed failed`.split(/\s+/);

/** Text that only the conversation of this turn holds. `session` counts from 1. */
export function markerOf(session: number, turn: number): string {
  return `ticket-${Bun.hash(`${session} ${turn}`).toString(36)}`;
}

/** The file in which a turn replaces one line with `export const step = N;`, N counting the turns of all sessions. */
export function fileOf(step: number): string {
  return `src/part${step % 6}/module${step % FILES}.ts`;
}

class PackingStore extends ObjectStore {
  private readonly held = new Map<string, GitObject>();

  override has(id: string): boolean {
    return this.held.has(id);
  }

  override add(id: string, object: GitObject): void {
    this.held.set(id, object);
  }

  override find(id: string): GitObject | undefined {
    return this.held.get(id) ?? super.find(id);
  }

  writePack(repo: Sandbox, atLeast = 1): void {
    if (this.held.size < atLeast) return;
    const parts: Buffer[] = [Buffer.from(`5041434b00000002${this.held.size.toString(16).padStart(8, "0")}`, "hex")];
    for (const { type, content } of this.held.values()) {
      const header = [(PACK_KINDS[type] << 4) | (content.length & 15)];
      for (let size = content.length >> 4; size > 0; size >>= 7) header.push(size & 127);
      parts.push(Buffer.from(header.map((byte, at) => (at < header.length - 1 ? byte | 128 : byte))));
      parts.push(compress(new Uint8Array(content)));
    }
    const pack = Buffer.concat(parts);
    const checksum = Bun.CryptoHasher.hash("sha1", pack);
    // Under this name, `gc` takes it for one that the background has made.
    const file = `${this.directory}/pack/${OUR_PACKS}-${checksum.toHex()}.pack`;
    repo.ok(["git", "index-pack", "--stdin", file], { stdin: Buffer.concat([pack, checksum]) });
    this.held.clear();
  }
}

function conversation(step: number, marker: string): { prompt: string; items: Item[] } {
  let seed = step;
  const words = (count: number) =>
    Array.from({ length: count }, () => {
      seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
      return seed % 7 === 0 ? `id${(seed >>> 12).toString(36)}` : WORDS[(seed >>> 8) % WORDS.length];
    }).join(" ");
  const prompt = `Step ${step}: ${words(20)}`;
  const item = (kind: string, text: string) => ({ itemId: `${step}-${kind}`, kind, text, status: "completed" });
  const tool = { name: "Edit", input: { file_path: fileOf(step), new_string: words(40) } };
  return {
    prompt,
    items: [
      item("user_message", prompt),
      { ...item("tool", words(140)), tool },
      item("agent_message", `${words(60)} ${marker} ${words(60)}`),
    ],
  };
}

function recordTurn(
  { host, repository }: Workspace,
  journal: Journal,
  base: string,
  afterCalls: readonly Snapshot[],
  snapshot: Snapshot,
  { prompt, items }: ReturnType<typeof conversation>,
): string {
  const [number, turnId, at, agent, model, outcome] = [
    journal.state.nextNumber,
    host.uuid(),
    host.now(),
    "claude",
    "scripted",
    "completed",
  ] as const;
  const project = repository.refs.head();
  const usage = { input: 400, output: 100, cacheRead: 2000, cacheWrite: 0 };
  const turn: RunningTurn = {
    number,
    turnId,
    kind: "turn",
    continues: false,
    at,
    preview: preview(prompt),
    agent,
    project,
    base,
    hasSnapshot: true,
    activity: { watch: "ends", open: [] },
  };
  journal.append({ type: "turn_begun", at, turn, prompt });
  let steps: string | undefined;
  for (const [call, after] of afterCalls.entries()) {
    const id = `${turnId}-${call}`;
    const activity: Activity = { watch: "calls", open: [{ id, announcedAt: at }] };
    journal.append({ type: "tool_stepped", at, steps, activity });
    steps = addStep(repository.objects, steps, after, { calls: [id], named: [], marks: [] });
    journal.append({ type: "tool_stepped", at, steps, activity: { ...activity, open: [] } });
  }
  const transcript: Transcript = { format: FORMAT, turnId, prompt, outcome, model, usage, items, paths: [] };
  const trailers = {
    Kind: "turn",
    Turn: number,
    "Turn-Id": turnId,
    Agent: agent,
    Model: model,
    Outcome: outcome,
    Head: project.commit,
    Branch: project.branch,
  };
  const commit = writeSessionCommit(repository.objects, {
    parent: base,
    at,
    subject: prompt,
    trailers,
    snapshot,
    transcript,
  });
  const span = { base, commit, steps, hasSnapshot: true, digest: transcriptHash(transcript) };
  journal.append({ type: "turn_ended", at: host.now(), span, usage, model, outcome, project });
  return commit;
}

/**
 * Records `sessions` sessions of `turns` turns each, one after another, and returns their ids. Each turn has about 2 KB
 * of conversation and changes one line of one file, in the last of its `calls`. The last session is current, and the worktree is as it left it.
 */
export async function generateHistory(
  repo: Sandbox,
  { sessions = 1, turns, calls = 0 }: { sessions?: number; turns: number; calls?: number },
): Promise<string[]> {
  const files = Array.from({ length: FILES }, (_, file) =>
    Array.from({ length: LINES }, (_, line) => `// Line ${line + 1} of module ${file}\n`),
  );
  const writeFiles = () => repo.write(Object.fromEntries(files.map((lines, file) => [fileOf(file), lines.join("")])));
  writeFiles();
  let clock = Date.now() - sessions * (turns + 2) * 4000;
  const now = () => (clock += 1000);
  const opened = await openWorkspace({ cwd: repo.root, env: repo.env, now, uuid: () => crypto.randomUUID() });
  using lock = new RepositoryLock(opened.repository);
  const workspace = { ...opened, lock };
  const { repository } = workspace;
  let snapshot = new RunningTurns(workspace).snapshot();
  if (!snapshot) throw new Error("no snapshot could be taken");
  repository.objects.flush();
  const objects = new PackingStore(repository.objects.directory, "sha1");
  Object.defineProperty(repository, "objects", { value: objects });
  const ids: string[] = [];
  for (let session = 1, step = 1; session <= sessions; session++) {
    const journal = startSession(workspace);
    let tip = writeSessionCommit(objects, {
      parent: undefined,
      at: now(),
      subject: "Start of session",
      trailers: { Kind: "start" },
      snapshot,
    });
    for (let turn = 1; turn <= turns; turn++, step++) {
      const lines = files[step % FILES] ?? [];
      lines[Math.floor(step / FILES) % LINES] = `export const step = ${step};\n`;
      const blob = blobEntry(objects.write("blob", lines.join("")));
      const before = snapshot;
      snapshot = { meta: snapshot.meta, files: editTree(objects, snapshot.files, [[fileOf(step), blob]]) };
      const afterCalls = calls > 0 ? [...Array<Snapshot>(calls - 1).fill(before), snapshot] : [];
      tip = recordTurn(workspace, journal, tip, afterCalls, snapshot, conversation(step, markerOf(session, turn)));
      objects.writePack(repo, OBJECTS_PER_PACK);
    }
    adoptSession(workspace, journal.id);
    journal.commit(workspace);
    ids.push(journal.id);
  }
  objects.writePack(repo);
  writeFiles();
  return ids;
}
