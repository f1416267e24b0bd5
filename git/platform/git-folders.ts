/** Git's files for all users lie where it was installed. Asking git would cost a hook more than all its other work. */
import { existsSync, readlinkSync } from "node:fs";
import { posix } from "node:path";

/** `/opt/homebrew/bin/git` reads `/opt/homebrew/etc`. A git that has no settings there is taken to read `/etc`. */
export function foldersOfGit(git: string | undefined): string[] {
  const own = git && posix.join(git, "../../etc");
  return [own && own !== "/usr/etc" && existsSync(`${own}/gitconfig`) ? own : "/etc"];
}

const XCODE = "/Applications/Xcode.app/Contents/Developer";

/** As `xcode-select -p` would print. */
function developerFolder(): string {
  try {
    return readlinkSync("/var/db/xcode_select_link");
  } catch {
    return existsSync(XCODE) ? XCODE : "/Library/Developer/CommandLineTools";
  }
}

/** `/usr/bin/git` starts the git of Apple's developer tools, which reads their folder before `/etc`. */
export function foldersOfMacGit(git: string | undefined, developer: string | undefined): string[] {
  return git === "/usr/bin/git" ? [`${developer || developerFolder()}/usr/share/git-core`, "/etc"] : foldersOfGit(git);
}

/** Git for Windows has `git.exe` in several of its folders. Undefined for another, such as a package manager's shim. */
export function rootOfWindowsGit(git: string): string | undefined {
  return /^(.*?)\/(?:cmd|(?:(?:mingw\d+|ucrt64|clangarm64|usr)\/)?bin)\/git\.exe$/i.exec(git)?.[1];
}
