import type { TurnJson } from "../../core/query/turn-json";

/** What is unusual about a turn, in words. */
export function turnRemarks({ outcome, hasSnapshot, revised, rewound, reverted, part }: TurnJson): string[] {
  const remarks: string[] = [];
  if (outcome !== "completed") remarks.push(outcome);
  if (!hasSnapshot) remarks.push("no snapshot");
  if (revised) remarks.push("revised");
  if (rewound && !reverted) remarks.push("rewound in the agent");
  if (reverted) remarks.push("undone");
  else if (part) remarks.push(`undone from call ${part}`);
  return remarks;
}

export const SPOOLED_NOTE =
  "note: the repository is locked, so the turn shows as running until it is free. `mendcode status` says by whom.";
