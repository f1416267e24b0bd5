/** The watcher's process. It only ever saves a scan work, so on any doubt it ends, and the next scan starts another. */
import { constants, lstatSync, openSync, writeFileSync } from "node:fs";
import { lstatIfPresent, removeIfPresent } from "../base/disk";
import { platform } from "../platform/current";
import type { FolderEventSource, FolderEvents } from "../platform/interface";
import { ANSWER, ASK, GAVE_UP, LOCK, type Question, readMessage } from "./mailbox";
import { WatchedFolders, WatchLimitReached } from "./watched-folders";

const IDLE_MS = 30 * 60_000;
/** A scan holds the lock for a moment, to see whether it is free. */
const LOCK_TRIES = 20;

function takeLock(mailbox: string): boolean {
  const fd = openSync(`${mailbox}/${LOCK}`, constants.O_RDONLY);
  for (let tries = 0; tries < LOCK_TRIES; tries++, Bun.sleepSync(1)) if (platform.bindFileLock()?.(fd)) return true;
  return false;
}

function answerUntilDone(root: string, mailbox: string, source: FolderEventSource, events: FolderEvents): void {
  const { dev, ino } = lstatSync(root);
  const folders = new WatchedFolders(root, dev, events);
  const mailboxWatch = events.watch(mailbox);
  const programWatch = events.watchFile(process.execPath);
  // A linked worktree can go while its mailbox stays.
  events.watch(root);
  if (mailboxWatch === undefined) throw new WatchLimitReached();
  if (!takeLock(mailbox)) return;
  const lock = lstatSync(`${mailbox}/${LOCK}`).ino;
  const isInPlace = () => lstatIfPresent(root)?.ino === ino && lstatIfPresent(`${mailbox}/${LOCK}`)?.ino === lock;
  let mounts = source.mountsIn(root);
  // A question may have been left for the last watcher, or have come just now.
  let isAsked = true;
  for (let idleUntil = performance.now() + IDLE_MS; performance.now() < idleUntil; ) {
    // It is read before the events are taken, so that they cover all that came before it.
    const question = isAsked ? readMessage<Question>(`${mailbox}/${ASK}`) : undefined;
    isAsked = false;
    let mayHaveMoved = false;
    for (const event of events.take()) {
      const { watch, kind, name } = event;
      const isMail = watch === mailboxWatch;
      if (watch === programWatch || (isMail && name === LOCK)) return;
      mayHaveMoved ||= kind === "gone" || kind === "moved" || name === ".git";
      isAsked ||= kind === "overflow" || (isMail && name === ASK && kind === "written");
      if (!isMail) folders.note(event);
    }
    // No event tells of a renamed folder above.
    if ((mayHaveMoved || isAsked || question) && !isInPlace()) return;
    if (question) {
      const mountsNow = source.mountsIn(root);
      if (mountsNow !== mounts) folders.forgetAll();
      mounts = mountsNow;
      const answer = { ...folders.answer(question), nonce: question.nonce };
      removeIfPresent(`${mailbox}/${ASK}`);
      writeFileSync(`${mailbox}/${ANSWER}`, `${JSON.stringify(answer)}\n`);
      idleUntil = performance.now() + IDLE_MS;
    } else if (!isAsked && folders.needsSurvey) folders.surveySome();
    else if (!isAsked) events.wait(Math.max(0, Math.ceil(idleUntil - performance.now())));
  }
}

export function serveWatcher(root: string, mailbox: string): void {
  const source = platform.folderEvents;
  const giveUp = (why: string) => writeFileSync(`${mailbox}/${GAVE_UP}`, why);
  using events = source?.open();
  try {
    if (source && events) answerUntilDone(root, mailbox, source, events);
    else giveUp("the system allows no more watchers; raise fs.inotify.max_user_instances");
  } catch (error) {
    // Its watches are given back, since editors need some too.
    if (!(error instanceof WatchLimitReached)) throw error;
    giveUp("the system allows no more watches; raise fs.inotify.max_user_watches");
  }
}
