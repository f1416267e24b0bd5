/** One prompt. Several that waited together may start one turn. */
export interface UserMessage {
  text: string;
  attachments: { name: string; mime: string; content: Buffer }[];
}

/** What a turn shows while it runs. `text` and `reasoning` arrive in pieces. */
export type LiveOutput =
  | { type: "text" | "reasoning" | "notice"; text: string }
  | { type: "call"; id: string; name: string; input: unknown }
  | { type: "result"; id: string; isError: boolean; text: string };
