import { preview } from "../../core/base/text";
import { type Event, isKnownEvent } from "../../core/model/events";
import type { LoggedEvent } from "../../core/query/events";
import { count, showTime, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const DETAIL_LENGTH = 80;

function detailOf(event: Event): string | undefined {
  switch (event.type) {
    case "session_started":
      return event.parent ? `a fork of ${event.parent.session} at turn ${event.parent.atTurn}` : event.title;
    case "history_inherited":
    case "turns_imported":
    case "context_merged":
      return count(event.turns.length, "turn");
    case "turn_begun":
      return `${event.turn.agent}: ${event.turn.preview}`;
    case "turn_ended":
      return event.outcome;
    case "undone": {
      const { turns, part } = event.group;
      const whole = turns.map((number) => `turn ${number}`);
      return [...(part ? [`turn ${part.turn} from call ${part.call}`] : []), ...whole].join(", ");
    }
    case "rewound":
      return event.numbers.map((number) => `turn ${number}`).join(", ");
    case "labelled":
      return event.label ?? "removed";
    case "pinned":
      return event.pinned ? undefined : "taken off";
    case "renamed":
      return event.title;
    case "tagged":
      return [...event.tags, ...(event.color ? [`color:${event.color}`] : [])].join(" ");
    case "archived":
      return event.reason;
    case "pull_request_linked":
      return event.pullRequest?.url ?? "unlinked";
    case "notes_written":
      return event.text;
    default:
      return undefined;
  }
}

export function showEvents(events: readonly LoggedEvent[], { dim }: Colors): string[] {
  const rows = events.map((event) => {
    const { seq, at, type, turnNumber, undone } = event;
    const detail = isKnownEvent(type) ? detailOf(event as Event) : undefined;
    const turn = turnNumber === undefined ? "" : `turn ${turnNumber}${undone ? " (undone)" : ""}`;
    return [String(seq), dim(showTime(at)), inert(preview(type)), turn, inert(preview(detail ?? "", DETAIL_LENGTH))];
  });
  return table(rows, [0]);
}
