import { resolveLinks } from "../../git/base/disk";
import { isWithin } from "../../git/base/paths";
import { relative, resolve } from "../../git/platform/paths";
import type { Repository } from "../../git/repository/repository";
import type { Call } from "../model/calls";
import { START_SLACK_MS } from "../record/calls";
import type { CallSignal } from "./decide";

/** A signal's tool call, with its files as paths in the worktree. `receivedAt` is when the hook began. */
export function callOf({ root }: Repository, { cwd, call }: CallSignal, receivedAt: number): Call {
  const { id, tool, actor, files, durationMs, wasDenied, goesOn } = call;
  const absolute = files?.map((file) => resolveLinks(resolve(cwd, file)));
  const outside = absolute?.filter((file) => !isWithin(file, root));
  return {
    id,
    tool,
    actor,
    paths: absolute?.filter((file) => file !== root && isWithin(file, root)).map((file) => relative(root, file)),
    outsidePaths: outside?.length ? outside : undefined,
    isCommand: call.isCommand || undefined,
    phase: wasDenied ? "denied" : undefined,
    startedAt: durationMs === undefined ? undefined : receivedAt - durationMs - START_SLACK_MS,
    backgroundSince: goesOn ? receivedAt : undefined,
    goesOn: goesOn || undefined,
  };
}
