/** One turn under `show --follow`. Each look at it gives the lines that the earlier looks have not given. */
import type { Item } from "../../core/model/transcript";
import type { ShownTurn } from "../../core/query/show";
import type { ShownRunningTurn } from "../../core/query/show-running";
import { withoutNumbers } from "../../core/secrets/markers";
import type { Ui } from "../terminal/ui";
import { type ConversationStyle, callParts, showConversation } from "./conversation";
import { conversationStyle, type TurnDetail } from "./shown-turn";

interface PrintedCall {
  id: string;
  hasInput?: boolean;
  hasResult?: boolean;
  hasDiff?: boolean;
}

/**
 * A message is known by its words, since its id may change when the turn is stored. So do the markers of its secrets.
 * The prompt is known by its place, since an agent's log may spell it in another way than its hook.
 */
function messageKeys(items: readonly Item[]): Map<Item, string> {
  const prompt = items.find(({ kind, source }) => kind === "user_message" && source !== "shell");
  const counts = new Map<string, number>();
  const keys = new Map<Item, string>();
  for (const item of items.filter(({ kind }) => kind !== "tool")) {
    const words = item === prompt ? "prompt" : `${item.kind} ${withoutNumbers(item.text.trim())}`;
    counts.set(words, (counts.get(words) ?? 0) + 1);
    keys.set(item, `${counts.get(words)} ${words}`);
  }
  return keys;
}

export class FollowedTurn {
  private readonly messages = new Set<string>();
  /** In the order in which they were first printed. */
  private readonly calls: PrintedCall[] = [];
  /** The call under whose title the output stands now. */
  private latest: PrintedCall | undefined;

  constructor(
    private readonly ui: Pick<Ui, "colors" | "width">,
    private readonly detail: TurnDetail,
  ) {}

  /** Something else has been printed since the last look. */
  interrupt(): void {
    this.latest = undefined;
  }

  newLines(shown: ShownTurn | ShownRunningTurn): string[] {
    const { items } = shown.json;
    const style = conversationStyle(shown, this.ui, this.detail);
    const keys = messageKeys(items);
    const printed = this.printedCalls(items);
    // A hook announces a call a moment before the log has its input.
    const awaitsInput = ({ tool, status }: Item) =>
      "hasLiveLog" in shown && shown.hasLiveLog && status === "running" && tool?.input === undefined;
    // A call that only the snapshots know of has its result still to come.
    const mayHaveResult = !("hasLiveLog" in shown) || shown.hasLiveLog;
    return items.flatMap((item) => {
      const key = keys.get(item);
      if (key !== undefined) return this.messageLines(item, key, style);
      return awaitsInput(item) ? [] : this.callLines(item, printed.get(item.itemId), mayHaveResult, style);
    });
  }

  /** By id. An agent's output may give its calls other ids than its log does: those that are gone pass on in order. */
  private printedCalls(items: readonly Item[]): Map<string, PrintedCall> {
    const ids = new Set(items.flatMap(({ kind, itemId }) => (kind === "tool" ? itemId : [])));
    const unprinted = [...ids.difference(new Set(this.calls.map(({ id }) => id)))];
    for (const call of this.calls) if (!ids.has(call.id)) call.id = unprinted.shift() ?? call.id;
    return new Map(this.calls.map((call) => [call.id, call]));
  }

  private messageLines(item: Item, key: string, style: ConversationStyle): string[] {
    if (this.messages.has(key) || (item.text.trim() === "" && !item.attachments?.length)) return [];
    this.messages.add(key);
    this.latest = undefined;
    return showConversation([item], style);
  }

  private callLines(
    item: Item,
    earlier: PrintedCall | undefined,
    mayHaveResult: boolean,
    style: ConversationStyle,
  ): string[] {
    if (earlier?.hasResult && earlier.hasDiff) return [];
    const call = earlier ?? { id: item.itemId };
    if (!earlier) this.calls.push(call);
    const { name, title, status, input, output, edit, attached } = callParts(item, style);
    const isOver = item.status !== "running";
    const needsTitle = !earlier || (!call.hasInput && item.tool?.input !== undefined);
    const givesResult = isOver && mayHaveResult && !call.hasResult;
    const givesDiff = isOver && edit.length > 0 && !call.hasDiff;
    const body = [
      ...(givesResult && status ? [`  ${status}`] : []),
      ...(givesResult ? output : []),
      ...(givesDiff ? edit : []),
      ...(givesResult ? attached : []),
    ];
    call.hasInput ||= item.tool?.input !== undefined;
    call.hasResult ||= givesResult;
    call.hasDiff ||= givesDiff;
    if (!needsTitle && body.length === 0) return [];
    const reminder = this.latest === call ? [] : ["", `${name} ${style.colors.dim("(continued)")}`];
    this.latest = call;
    return [...(needsTitle ? ["", ...title(""), ...input] : reminder), ...body];
  }
}
