/** What the page may ask to have done. Flags have the names and the meaning that they have on the command line. */
import { z } from "zod";

const on = z.literal(true).optional();
const turn = z.number().int().positive();
const conflicts = { merge: on, force: on, "keep-unknown": on };

const Action = z.discriminatedUnion("name", [
  z.object({ name: z.literal("undo"), turn, flags: z.strictObject({ ...conflicts, ignored: on, "keep-files": on }) }),
  z.object({ name: z.literal("redo"), flags: z.strictObject({ ...conflicts, ignored: on, all: on }) }),
  z.object({
    name: z.literal("fork"),
    turn,
    title: z.string().optional(),
    flags: z.strictObject({ ...conflicts, worktree: on, "keep-files": on }),
  }),
  z.object({ name: z.literal("switch"), flags: z.strictObject(conflicts) }),
  z.object({ name: z.literal("merge"), flags: z.strictObject({ "context-only": on, markers: on }) }),
  z.object({ name: z.literal("label"), turn, text: z.string() }),
  z.object({ name: z.literal("commit"), message: z.string().optional() }),
  z.object({
    name: z.literal("review"),
    decisions: z.array(z.object({ id: z.string(), verdict: z.enum(["keep", "drop"]), comment: z.string().optional() })),
  }),
]);
export type Action = z.infer<typeof Action>;

export const ActionRequest = z.object({
  project: z.string(),
  session: z.string(),
  action: Action,
  /** The `digest` of the preview that the user has agreed to. Without it, the answer is that preview. */
  agreed: z.string().optional(),
});
export type ActionRequest = z.infer<typeof ActionRequest>;
