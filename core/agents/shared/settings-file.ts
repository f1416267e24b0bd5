import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import {
  lstatIfPresent,
  readIfPresent,
  readIfReadable,
  realPath,
  removeIfEmpty,
  removeIfPresent,
  replaceFile,
} from "../../../git/base/disk";
import { dataHome, type Environment, homeFolder } from "../../../git/base/environment";
import { shortHash } from "../../../git/base/short-hash";
import { dirname } from "../../../git/platform/paths";
import type { Repository } from "../../../git/repository/repository";
import { UserError } from "../../base/errors";
import { type Fields, fieldsOf } from "./fields";

/**
 * Replaces a file's content and keeps its permissions. A symbolic link, such as a dotfile manager makes, is followed
 * and stays.
 */
export function writeInPlace(path: string, content: string | Buffer): void {
  if (!lstatIfPresent(path)) replaceFile(path, content);
  else replaceFile(realPath(path), content, statSync(path).mode & 0o777);
}

/** Whose settings they are: where backups go, and the folder that stays even if it is left empty. */
type Owner = Pick<Repository, "cacheDir" | "root">;

export function usersSettings(env: Environment, path: string): SettingsFile {
  return new SettingsFile({ cacheDir: `${dataHome(env)}/mendcode`, root: homeFolder(env) }, path);
}

function backupFileOf({ cacheDir }: Owner, path: string): string {
  return `${cacheDir}/settings/${shortHash(path)}`;
}

/** For a copy of a settings file, so that removing our entries from it also gives the original back. */
export function shareBackup(repository: Repository, path: string, copy: string): void {
  const backup = readIfPresent(backupFileOf(repository, path));
  if (backup) replaceFile(backupFileOf(repository, copy), backup, 0o600);
}

/** Another program's JSON settings, edited in place so that its comments, order and layout survive. */
export class SettingsFile {
  private readonly original: string | undefined;
  private readonly byteOrderMark: string;
  private text: string;

  constructor(
    private readonly owner: Owner,
    readonly path: string,
  ) {
    const content = readIfPresent(path);
    if (content && !isUtf8(content)) throw this.invalid("it is not UTF-8 text");
    this.original = content?.toString();
    this.byteOrderMark = this.original?.startsWith("\ufeff") ? "\ufeff" : "";
    this.text = this.original?.trim() ? this.original.slice(this.byteOrderMark.length) : "{}\n";
  }

  value(): unknown {
    const errors: ParseError[] = [];
    const value: unknown = parse(this.text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (!error) return value;
    const line = this.text.slice(0, error.offset).split("\n").length;
    throw this.invalid(`line ${line} is not valid JSON (${printParseErrorCode(error.error)})`);
  }

  invalid(problem: string): UserError {
    return new UserError(
      "invalid_input",
      `${this.path} was left as it is: ${problem}.`,
      "Correct the file, then run this again.",
    );
  }

  /** An undefined value removes the entry, and an index of -1 appends to a list. */
  set(path: JSONPath, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const formattingOptions = {
      insertSpaces: !indent.startsWith("\t"),
      tabSize: indent.length,
      eol: this.text.includes("\r\n") ? "\r\n" : "\n",
    };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }

  /**
   * Saves the file once our entries are added, and backs up the original for `saveWithoutOurs`. Returns whether the
   * file changed.
   */
  saveWithOurs(): boolean {
    const text = this.byteOrderMark + this.text;
    if (text === this.original) return false;
    const before = this.backup();
    replaceFile(
      this.backupFile(),
      JSON.stringify({ written: Bun.hash(text).toString(), original: before ? before.original : this.original }),
      0o600,
    );
    writeInPlace(this.path, text);
    return true;
  }

  /**
   * Saves the file once our entries are removed. If nobody has changed it since we wrote it, the original comes back
   * byte for byte, and a file that we created is deleted.
   */
  saveWithoutOurs(): void {
    const before = this.backup();
    const text = before ? before.original : this.byteOrderMark + this.text;
    if (text !== undefined) writeInPlace(this.path, text);
    else {
      removeIfPresent(this.path);
      const folder = dirname(this.path);
      if (folder !== this.owner.root) removeIfEmpty(folder);
    }
    removeIfPresent(this.backupFile());
  }

  /** Deletes the backup, for an original that already held entries of ours: restoring it would bring them back. */
  dropBackup(): void {
    removeIfPresent(this.backupFile());
  }

  hasBackup(): boolean {
    return this.backup() !== undefined;
  }

  private backupFile(): string {
    return backupFileOf(this.owner, this.path);
  }

  /**
   * Undefined if there is no backup, or the file has changed since we wrote it. `original` is absent if we created the
   * file.
   */
  private backup(): { original?: string } | undefined {
    try {
      const { written, original } = JSON.parse(readIfPresent(this.backupFile())?.toString() ?? "{}");
      return written === Bun.hash(this.original ?? "").toString()
        ? { original: typeof original === "string" ? original : undefined }
        : undefined;
    } catch {
      return undefined;
    }
  }
}

/** For settings that we only read. What is missing or does not parse says nothing. */
export function settingsIn(file: string): Fields {
  return fieldsOf(parse(readIfReadable(file)?.toString() ?? ""));
}
