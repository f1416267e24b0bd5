/** What people attach to a session to find it again. A fork inherits none of it. */
import * as z from "zod/mini";

export const COLORS = ["red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink"] as const;
export const Color = z.enum(COLORS);
export type Color = z.infer<typeof Color>;

/** A pull request, as it stood when it was last looked up. */
export const PullRequest = z.object({
  number: z.number(),
  url: z.string(),
  title: z.string(),
  state: z.enum(["open", "closed", "merged"]),
  checkedAt: z.number(),
});
export type PullRequest = z.infer<typeof PullRequest>;

/** When a session settles by itself. */
export const SettleRules = z.object({
  idleDays: z.optional(z.number()),
  pullRequestClosed: z.optional(z.boolean()),
});
export type SettleRules = z.infer<typeof SettleRules>;

export const Archived = z.object({ at: z.number(), reason: z.optional(z.string()) });

export const ORGANISATION = {
  /** True or absent. */
  pinned: z.optional(z.boolean()),
  /** True or absent. It was made on purpose, so it is listed and kept while still empty. */
  isKept: z.optional(z.boolean()),
  /** How often it was renamed. A slow automatic title gives way if this has changed meanwhile. */
  renames: z.optional(z.number()),
  tags: z.optional(z.array(z.string())),
  color: z.optional(Color),
  archived: z.optional(Archived),
  /** True or absent. It was restored after its rules were set, so they no longer apply. */
  wasRestored: z.optional(z.boolean()),
  settleRules: z.optional(SettleRules),
  pullRequest: z.optional(PullRequest),
  /** The text lies beside the head, which every hook rewrites. `digest` is its SHA-256. */
  notes: z.optional(z.object({ version: z.number(), digest: z.string() })),
};
