import { realpathSync } from "node:fs";
import { win32 } from "node:path";
import type { SystemPaths } from "./interface";

/** Without the `\\?\` that lifts the limit on a path's length, and with the drive's letter as a capital. */
function ownPath(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/^\/\/\?\/UNC\//i, "//")
    .replace(/^\/\/\?\/(?=[a-z]:)/i, "")
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** With any ending, so `aux.c` is one too. */
const DEVICE = /^(?:con|conin\$|conout\$|prn|aux|nul|com[1-9¹²³]|lpt[0-9¹²³]) *(?:\.|$)/i;

function whyUnusable(name: string): string | undefined {
  // `\` would start a folder, and `:` name a drive or a stream of another file.
  const character = [...name].find((it) => it < " " || '\\:<>"|?*'.includes(it));
  if (character) return `Windows allows no ${JSON.stringify(character)} in a name`;
  if (!name.isWellFormed()) return "Windows allows only Unicode in a name";
  if (DEVICE.test(name)) return `Windows takes ${name} for a device`;
  return /[. ]$/.test(name) ? "Windows drops a dot or a space from the end of a name" : undefined;
}

export const windowsPaths: SystemPaths = {
  resolve: (...parts) => ownPath(win32.resolve(...parts)),
  join: (...parts) => ownPath(win32.join(...parts)),
  dirname: (path) => ownPath(win32.dirname(path)),
  basename: win32.basename,
  extname: win32.extname,
  relative: (from, to) => ownPath(win32.relative(ownPath(from), ownPath(to))),
  isAbsolute: win32.isAbsolute,
  ownPath,
  nativePath: (path) => path.replaceAll("/", "\\"),
  isSamePath: (a, b) => ownPath(a).toLowerCase() === ownPath(b).toLowerCase(),
  // Only the native call gives each name as the disk spells it, and the long name for a short one.
  realPathBytes: (path) => Buffer.from(ownPath(realpathSync.native(win32.resolve(path.toString())))),
  whyUnusable,
};
