import type { TurnRecord } from "../../core/model/state";

/** The fields by which every command's JSON describes a turn. */
export function turnJson(turn: TurnRecord) {
  const { number, turnId, kind, at, endedAt, preview, undone, part, label, agent, model, outcome, usage, spans } = turn;
  const [{ commit, hasSnapshot }] = spans;
  return {
    number,
    turnId,
    commit,
    at,
    preview,
    reverted: undone,
    rewound: turn.rewound,
    revised: spans.some(({ revisedAt }) => revisedAt) || undefined,
    label,
    kind,
    endedAt,
    part,
    agent,
    model,
    outcome,
    usage,
    hasSnapshot,
  };
}

/** What is unusual about a turn, in words. */
export function turnRemarks({ undone, rewound, part, outcome, spans }: TurnRecord): string[] {
  return [
    ...(outcome === "completed" ? [] : [outcome]),
    ...(spans[0].hasSnapshot ? [] : ["no snapshot"]),
    ...(spans.some(({ revisedAt }) => revisedAt) ? ["revised"] : []),
    ...(rewound && !undone ? ["rewound in the agent"] : []),
    ...(undone ? ["undone"] : part ? [`undone from call ${part}`] : []),
  ];
}
