/** What people attach to a session to find it again. A fork inherits none of it. */
import * as is from "../../git/base/schema";

export const COLORS = ["red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink"] as const;
export const Color = is.oneOf(COLORS);
export type Color = is.Infer<typeof Color>;

/** A pull request, as it stood when it was last looked up. */
export const PullRequest = is.object({
  number: is.number(),
  url: is.string(),
  title: is.string(),
  state: is.oneOf(["open", "closed", "merged"]),
  checkedAt: is.number(),
});
export type PullRequest = is.Infer<typeof PullRequest>;

/** When a session settles by itself. */
export const SettleRules = is.object({
  idleDays: is.optional(is.number()),
  pullRequestClosed: is.optional(is.boolean()),
});
export type SettleRules = is.Infer<typeof SettleRules>;

export const Archived = is.object({ at: is.number(), reason: is.optional(is.string()) });

export const ORGANISATION = {
  /** True or absent. */
  pinned: is.optional(is.boolean()),
  /** True or absent. The user made the session on purpose, so it is listed and kept even while it has no turn. */
  isKept: is.optional(is.boolean()),
  /** How often it was renamed. A slow automatic title gives way if this has changed meanwhile. */
  renames: is.optional(is.number()),
  tags: is.optional(is.array(is.string())),
  color: is.optional(Color),
  archived: is.optional(Archived),
  /** True or absent. The session was restored after its `settleRules` were set, so those rules no longer apply. */
  wasRestored: is.optional(is.boolean()),
  settleRules: is.optional(SettleRules),
  pullRequest: is.optional(PullRequest),
  /** `digest` is the SHA-256 of the notes. Their text is a file of its own, since every hook rewrites the state. */
  notes: is.optional(is.object({ version: is.number(), digest: is.string() })),
};
