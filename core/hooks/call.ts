import { relative, resolve } from "node:path";
import { resolveLinks } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";
import type { Call } from "../model/state";
import type { CallSignal } from "./decide";

/** A signal's tool call, with its files as paths in the worktree. Files outside the worktree are left out. */
export function callOf({ root }: Repository, { cwd, call }: CallSignal): Call {
  const { id, actor, files } = call;
  const paths = files?.map((file) => relative(root, resolveLinks(resolve(cwd, file))));
  return { id, actor, paths: paths?.filter((path) => path !== "" && path !== ".." && !path.startsWith("../")) };
}
