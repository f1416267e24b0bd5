/** Nothing is done that was not shown: an action is first previewed, and runs only if its preview is still the same. */
import { Refusal } from "../../core/history/refusal";
import { UsageError } from "../framework/command";
import { ActionRequest } from "./action";
import type { Diff } from "./diff-shelf";
import { type Output, runAction } from "./run-action";
import type { Site } from "./site";

export type Outcome =
  | ({ state: "preview"; digest: string; diff: Diff } & Pick<Output, "lines" | "leavesProtected" | "message">)
  | ({ state: "done" } & Pick<Output, "lines" | "made">)
  /** The user can overrule it with `force`, or with the `gentler` flag, which keeps the other work. */
  | { state: "conflict"; message: string; hint: string; gentler?: "merge" | "keep-unknown" };

function parseRequest(body: string): ActionRequest {
  const parsed = ActionRequest.safeParse(Bun.JSONL.parseChunk(body).values[0]);
  if (parsed.success) return parsed.data;
  throw new UsageError("That is no action of this page. Nothing was changed.", "Reload the page.");
}

function digestOf({ lines, message, changes }: Output): string {
  const content = changes.map(({ path, lines }) => [path, [...(lines?.() ?? [])]]);
  return Bun.SHA256.hash(JSON.stringify([lines, message, content]), "hex");
}

function conflictOf({ message, hint, gentler }: Refusal): Outcome {
  return { state: "conflict", message, hint, gentler: gentler && (gentler.keepUnknown ? "keep-unknown" : "merge") };
}

export async function act(site: Site, body: string): Promise<Outcome> {
  const { project, session, action, agreed } = parseRequest(body);
  const { workspace, journal } = await site.session(project, session);
  const place = { host: workspace.host, session: journal.id };
  try {
    // A label changes no file, and its text is all there is to see.
    if (action.name !== "label") {
      const preview = await runAction({ ...place, dryRun: true }, action);
      const digest = digestOf(preview);
      const { lines, changes, leavesProtected, message } = preview;
      if (digest !== agreed)
        return {
          state: "preview",
          digest,
          lines,
          leavesProtected,
          message,
          diff: site.shelf.put(workspace, digest, changes),
        };
    }
    const { lines, made } = await runAction({ ...place, dryRun: undefined }, action);
    return { state: "done", lines, made };
  } catch (error) {
    if (error instanceof Refusal) return conflictOf(error);
    throw error;
  }
}
