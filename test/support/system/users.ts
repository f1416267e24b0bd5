/** Tests of permissions need a user whom permissions bind. Root is none, until setpriv takes its rights away. */
import { lacks, succeeds } from "./tools";

const NOBODY = 65534;

export const IS_ROOT = process.getuid?.() === 0;

/** What goes before a command to run it as another user. */
export function asUser(user: number, group = user): string[] {
  return ["setpriv", `--reuid=${user}`, `--regid=${group}`, "--clear-groups"];
}

/** What goes before a command to run it as an ordinary user: the present one, or in root's place, `nobody`. */
export const AS_ORDINARY_USER = IS_ROOT ? asUser(NOBODY) : [];

/** What goes before a command so that permissions bind it, while it stays the owner of its files. */
export const UNPRIVILEGED = IS_ROOT
  ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
  : [];

export const lacksRoot = () => lacks("root", IS_ROOT);

/** BusyBox has a setpriv too, but without these flags. */
export const lacksOtherUsers = () => lacks("a way to run as another user", succeeds([...asUser(NOBODY), "true"]));

export const lacksOrdinaryUser = () => IS_ROOT && lacksOtherUsers();

export const lacksUnprivileged = () => lacks("a way to give up root's rights", succeeds([...UNPRIVILEGED, "true"]));
