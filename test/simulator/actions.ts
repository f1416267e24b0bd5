/** Carries out what a person or a tool does to the files, with real git. */
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import {
  type CellChange,
  cellsOf,
  type Files,
  IGNORED_FOLDER,
  marksOf,
  parseFiles,
  pathOf,
  sameFile,
  textOf,
  writeFile,
} from "./files";
import { BUILT_FILE } from "./site";
import type { Action, Edit, GitAction } from "./steps";
import type { Checkout, Turn, World, Write } from "./world";
import { doubt, noteWrites, type Writer, witnesses } from "./writes";

function move(root: string, from: string, to: string): void {
  mkdirSync(dirname(`${root}/${to}`), { recursive: true });
  renameSync(`${root}/${from}`, `${root}/${to}`);
}

function newFile(world: World): string[] {
  return cellsOf("").map(() => world.fresh());
}

function withNewLine(world: World, files: Files, path: string, slot: number): (string | undefined)[] {
  return files.has(`${path}:0`) ? marksOf(files, path).with(slot, world.fresh()) : newFile(world);
}

function edit(world: World, checkout: Checkout, action: Edit, { turn }: Writer): void {
  const { root, files, built } = checkout;
  switch (action.edit) {
    case "set":
      writeFile(root, action.path, withNewLine(world, files, action.path, action.slot));
      break;
    case "create":
      writeFile(root, action.path, newFile(world));
      break;
    case "delete":
      rmSync(`${root}/${action.path}`, { force: true });
      break;
    case "rename":
      if (files.has(`${action.path}:0`) && !files.has(`${action.to}:0`)) move(root, action.path, action.to);
      break;
    case "build":
      checkout.built = { marks: newFile(world), during: built?.during ?? world.runningIn(checkout) };
      writeFile(root, BUILT_FILE, checkout.built.marks);
      break;
    case "clean":
      rmSync(`${root}/${IGNORED_FOLDER}`, { recursive: true, force: true });
      checkout.built = undefined;
      break;
    case "move in":
      if (!built) break;
      move(root, BUILT_FILE, action.path);
      checkout.built = undefined;
      if (turn && !built.during.includes(turn)) turn.movedIn.add(built.marks[0]);
  }
}

/** Undefined if there is no such commit. */
function filesAt(world: World, { root }: Checkout, revision: string): Files | undefined {
  const rows = world.site.git(root, ["grep", "-z", "", revision, "--", "*.txt"])?.split("\n").slice(0, -1);
  if (!rows) return undefined;
  const lines = rows.map((row) => row.slice(revision.length + 1).split("\0"));
  const byPath = Map.groupBy(lines, ([path]) => path);
  return parseFiles(Array.from(byPath, ([path, own]) => [path, own.map(([, line]) => `${line}\n`).join("")]));
}

/** Commits to the branch `colleague`, unless git would meet a conflict in taking that commit. */
function colleagueCommits(world: World, checkout: Checkout, action: Extract<GitAction, { path: string }>): boolean {
  const { path, slot } = action;
  const head = filesAt(world, checkout, "HEAD");
  const older = action.diverged ? filesAt(world, checkout, "HEAD^") : undefined;
  const base = older ?? head;
  if (!head || !base) return false;
  const isUntouched = (cell: string) => [head, checkout.files].every((files) => files.get(cell) === base.get(cell));
  if (![`${path}:0`, `${path}:${slot}`].every(isUntouched)) return false;
  const text = textOf(withNewLine(world, base, path, slot));
  const commit = [
    "commit refs/heads/colleague",
    `committer Colleague <colleague@example.com> ${Math.floor(Date.now() / 1000)} +0000`,
    "data 4\nWork",
    `from ${older ? "HEAD^" : "HEAD^0"}`,
    `M 644 inline ${path}\ndata ${text.length}\n${text}`,
  ];
  return world.site.git(checkout.root, ["fast-import", "--quiet", "--force"], commit.join("\n")) !== undefined;
}

const TAKING = {
  pull: ["pull", "--no-rebase", "--autostash", "--no-edit", ".", "colleague"],
  merge: ["merge", "--no-edit", "colleague"],
  rebase: ["rebase", "--autostash", "colleague"],
  "cherry-pick": ["cherry-pick", "colleague"],
};
const DESTROYING = {
  reset: ["reset", "--hard"],
  "reset back": ["reset", "--hard", "HEAD^"],
  clean: ["clean", "-fd"],
  restore: ["checkout", "--", "."],
};

function popStash(world: World, checkout: Checkout, writer: Writer): boolean {
  const stash = world.stashes.at(-1);
  const head = stash && filesAt(world, checkout, "HEAD");
  const base = head && filesAt(world, checkout, "stash^");
  if (!stash || !head || !base) return false;
  const fits = (path: string) => sameFile(head, base, path) && sameFile(checkout.files, base, path);
  if (!stash.changes.every(({ cell }) => fits(pathOf(cell)))) return false;
  if (world.site.git(checkout.root, ["stash", "pop"]) === undefined) return false;
  world.stashes.pop();
  const { turn } = writer;
  const writes = noteWrites(world, checkout, turn && stash.by === turn ? writer : { ...writer, by: "git" });
  for (const write of writes) if (write.by === "git") write.stash = stash;
  // Someone else stashed it while the turn ran, which looks the same as if the turn had.
  if (turn && stash.by !== turn && stash.during.includes(turn)) for (const write of writes) doubt(world, write, turn);
  return true;
}

function overlaps(write: Write, changes: readonly CellChange[]): boolean {
  return write.changes.some(({ cell }) => changes.some((change) => change.cell === cell));
}

/** What git brings and takes away again between two snapshots is in neither, and nobody misses it. */
function noteDestroyed(world: World, checkout: Checkout, writer: Writer): Write[] {
  const brought = checkout.unseen.filter(({ by }) => by === "git").flatMap(({ changes }) => changes);
  const writes = noteWrites(world, checkout, writer);
  for (const write of writes) {
    write.laysBare = true;
    write.isDiscarded = true;
    if (!overlaps(write, brought)) continue;
    write.isHidden = true;
    doubt(world, write, writer.turn);
  }
  return writes;
}

/** A reset that drops a commit which came during the same turn destroys no work. It takes back what git brought. */
function leaveDroppedToGit(turn: Turn, writes: readonly Write[]): void {
  const taken = turn.writes.filter(({ isColleagues }) => isColleagues).flatMap(({ changes }) => changes);
  const isDropped = ({ cell, from }: CellChange) => taken.some((it) => it.cell === cell && it.to === from);
  for (const write of writes) {
    const dropped = write.changes.filter(isDropped);
    if (dropped.length === 0) continue;
    turn.writes.push({ ...write, by: "git", changes: dropped });
    write.changes = write.changes.filter((change) => !isDropped(change));
  }
}

function pushStash(world: World, checkout: Checkout, writer: Writer): boolean {
  world.site.git(checkout.root, ["stash", "--include-untracked"]);
  const { turn, call } = writer;
  const during = world.runningIn(checkout);
  const isAlone = during.every((it) => it === turn && it.calls.every((other) => other === call));
  const writes = noteWrites(world, checkout, writer);
  const isPlain = isAlone && checkout.unseen.every((write) => write.turn === turn && write.doubtedBy.size === 0);
  for (const write of writes) write.laysBare = true;
  const changes = writes.flatMap((write) => write.changes);
  if (changes.length > 0) world.stashes.push({ changes, by: turn, during, isPlain });
  return changes.length > 0;
}

/** False if git did nothing. */
function runGit(world: World, checkout: Checkout, action: GitAction, writer: Writer): boolean {
  const git = (...args: string[]) => world.site.git(checkout.root, args) !== undefined;
  const noteBrought = () => {
    checkout.hasMovedHead = true;
    const unseen = [...checkout.unseen];
    const brought = noteWrites(world, checkout, { ...writer, by: "git" });
    for (const write of unseen) write.isOverwrittenUnseen ||= brought.some(({ changes }) => overlaps(write, changes));
    return brought;
  };
  switch (action.git) {
    case "commit":
      return git("add", "-A") && git("commit", "-m", world.fresh("Commit "));
    case "checkout": {
      const isOnOther = world.site.git(checkout.root, ["branch", "--show-current"]) === "other\n";
      if (!git("checkout", isOnOther ? "main" : "other")) return false;
      const discarded = checkout.unseen.filter((write) => write.isDiscarded && write.turn === writer.turn);
      const brought = noteBrought();
      // Discarding an edit and then checking out other lines in its place looks just like `checkout -f`.
      for (const write of brought)
        if (discarded.some(({ changes }) => overlaps(write, changes))) doubt(world, write, writer.turn);
      const left = brought.flatMap(({ changes }) => changes);
      for (const { from } of left) if (from) checkout.onOtherBranch.add(from);
      return true;
    }
    case "stash":
      return pushStash(world, checkout, writer);
    case "stash pop":
      return popStash(world, checkout, writer);
    case "reset":
    case "reset back":
    case "clean":
    case "restore": {
      git(...DESTROYING[action.git]);
      checkout.hasMovedHead ||= action.git === "reset back";
      const writes = noteDestroyed(world, checkout, writer);
      if (action.git === "reset back" && writer.turn) leaveDroppedToGit(writer.turn, writes);
      return writes.length > 0;
    }
    default: {
      if (!colleagueCommits(world, checkout, action)) return false;
      const wasTaken = git(...TAKING[action.git]);
      if (!wasTaken) git(action.git === "pull" ? "merge" : action.git, "--abort");
      for (const write of noteBrought()) write.isColleagues = true;
      return wasTaken;
    }
  }
}

const STASHING = ["stash", "pull", "rebase"];

/** A stash writes files anew. If no snapshot has seen a moved file by then, nothing shows where it came from. */
function forgetUnseenMoves({ unseen }: Checkout): void {
  for (const { turn, changes } of unseen) for (const { to = "" } of changes) turn?.movedIn.delete(to);
}

export function act(world: World, checkout: Checkout, action: Action, writer: Writer): void {
  const where = writer.turn ? "in a turn" : "by hand";
  if ("git" in action) {
    if (STASHING.includes(action.git)) forgetUnseenMoves(checkout);
    if (runGit(world, checkout, action, writer)) world.tally.add(`git ${action.git} ${where}`);
    return;
  }
  const { built } = checkout;
  edit(world, checkout, action, writer);
  if (checkout.built !== built || action.edit === "clean") {
    const mayHaveWritten = ({ isManual, calls }: Turn) => isManual || calls.some(({ names }) => !names);
    for (const turn of [
      writer.turn,
      ...witnesses(world, checkout)
        .map(([, it]) => it)
        .filter(mayHaveWritten),
    ])
      if (turn) turn.excuse = "ignored files changed";
  }
  const writes = noteWrites(world, checkout, writer);
  if (writes.length > 0) world.tally.add(`edit: ${action.edit} ${where}`);
  // A file that came from the ignored folder is left by undo, so there is no one right content for its path.
  const carriesMoved = ({ changes }: Write) => changes.some(({ to = "" }) => writer.turn?.movedIn.has(to));
  for (const write of writes) if (action.edit === "move in" || carriesMoved(write)) doubt(world, write, writer.turn);
}
