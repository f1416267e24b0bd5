/** `edit --attachment`: taking a file off a recorded message, or giving it another name. */
import { findAdapter } from "../agents/registry";
import { UserError } from "../base/errors";
import { type Item, type ItemAttachment, storageKey } from "../model/transcript";
import { redactText } from "../secrets/redact";
import { ownName } from "../store/attachments";
import { readAttachment, readNativeRows } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { withAttachmentChanged } from "./attachment-rows";
import { inexact, type Revised, type RevisionTarget, writeRevision } from "./revise";

const MAX_NAME_LENGTH = 255;

export interface AttachmentRevising extends RevisionTarget {
  /** Its name, or its number among the attachments of the message or part. */
  attachment: string;
  /** Without one, it is removed. */
  newName?: string;
}

export interface AttachmentRevised extends Revised {
  /** The name that it had. */
  attachment: string;
  renamedTo?: string;
}

function selectAttachment(chosen: readonly Item[], name: string): { item: Item; file: ItemAttachment } {
  const all = chosen.flatMap((item) => (item.attachments ?? []).map((file) => ({ item, file })));
  const named = all.filter(({ file }) => file.name === name || ownName(file) === name);
  const found = named.length > 0 ? named : all.filter((_, position) => String(position + 1) === name);
  if (found[0] && found.length === 1) return found[0];
  const listed = all.map(({ file }, position) => `${position + 1} (${ownName(file)})`).join(", ");
  const hint = listed ? `Give one of these numbers: ${listed}.` : "`mendcode edit TURN` lists the attachments.";
  if (found.length > 1) throw new UserError("ambiguous", `Several attachments are named "${name}".`, hint);
  throw new UserError("not_found", `That message has no attachment "${name}".`, hint);
}

function checkName(name: string): void {
  if (name.trim() !== "" && name.length <= MAX_NAME_LENGTH && !/[/\\\p{Cc}]|^\.\.?$/u.test(name)) return;
  throw new UserError(
    "invalid_input",
    `An attachment's name is one line of up to ${MAX_NAME_LENGTH} characters, without a folder.`,
    "Give a file's name, such as notes.txt.",
  );
}

export function reviseAttachment(workspace: Workspace, request: AttachmentRevising): AttachmentRevised {
  const { objects } = workspace.repository;
  if (request.newName !== undefined) checkName(request.newName);
  return writeRevision(workspace, request, ({ journal, turn, old, selected }) => {
    const { item, file } = selectAttachment(selected, request.attachment);
    const newName = request.newName && redactText(request.newName.toWellFormed(), journal.secrets.mask);
    if (newName === file.name) throw new UserError("nothing_new", "That is its name already.", "Give a new name.");
    const renamed = newName === undefined ? [] : [{ ...file, name: newName, storedAs: storageKey(file) }];
    const attachments = item.attachments?.flatMap((other) => (other === file ? renamed : other)) ?? [];
    if (attachments.length === 0 && item.kind === "user_message" && item.text.trim() === "")
      throw new UserError("invalid_input", "That would leave the prompt empty.", "Give it a text first, with --text.");
    const revised = { ...item, attachments: attachments.length > 0 ? attachments : undefined };
    const transcript = { ...old, items: old.items.map((other) => (other === item ? revised : other)) };

    const stored = readNativeRows(objects, turn);
    const adapter = findAdapter(turn.agent);
    const change = { item, file, newName, content: readAttachment(objects, turn, storageKey(file)) };
    const native = stored.length === 0 ? stored : adapter && withAttachmentChanged(adapter.reader, stored, change);
    if (!native)
      throw inexact(turn, `${file.name} cannot be matched exactly in ${adapter?.title ?? turn.agent}'s own history.`);
    const result = { itemIds: [item.itemId], deleted: !newName, attachment: file.name, renamedTo: newName };
    return { transcript, native, result };
  });
}
