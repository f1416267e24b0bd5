/** Scripts on which the simulator once found a fault, shrunk. */
import { afterAll, expect, test } from "bun:test";
import { play } from "./play";
import { Templates } from "./site";
import type { Edit, Step, Who } from "./steps";
import { Tally } from "./world";

const set = (path: string, slot: number): Edit => ({ edit: "set", path, slot });
const hand = (action: Edit): Step => ({ do: "hand", action });
const turn = (action: Edit, who?: Who): Step[] => [
  { do: "announce", who, actions: [action] },
  { do: "stop", who },
];

type Case = [name: string, script: Step[], outcome: string];

const CASES: Case[] = [
  [
    "work that was in the files when it was merged stays the target's",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      ...turn(set("b.txt", 1)),
      ...turn(set("a.txt", 2), "previous"),
      { do: "merge" },
      { do: "fork", keepFiles: true },
      ...turn(set("a.txt", 3)),
      { do: "merge" },
    ],
    "merge done",
  ],
  [
    "a merge does not take out an edit that was made during another fork's turn",
    [
      ...turn(set("src/d.txt", 1)),
      { do: "fork" },
      { do: "announce", actions: [set("src/c.txt", 2)] },
      hand(set("e.txt", 2)),
      { do: "fork" },
      { do: "announce", actions: [set("src/f.txt", 3)], asks: true },
      hand(set("e.txt", 3)),
      { do: "stop" },
      { do: "announce", who: "previous", actions: [set("e.txt", 2)] },
      { do: "merge", who: "previous" },
    ],
    "merge refused: the writer cannot be known",
  ],
  [
    "a switch says that it leaves a change which either session may have made",
    [
      ...turn(set("b.txt", 2)),
      { do: "fork" },
      ...turn({ edit: "create", path: "lib/deep/h.txt" }),
      { do: "switch", who: "previous" },
      { do: "announce", who: "previous", actions: [set("src/f.txt", 3)] },
      { do: "announce", actions: [set("src/d.txt", 2)] },
      { do: "switch", who: "previous" },
    ],
    "switch partial: the writer cannot be known",
  ],
  [
    "a second merge keeps a hand edit to a file that an inherited turn made",
    [
      { do: "announce", actions: [{ edit: "set", path: "a.txt", slot: 3 }] },
      { do: "fork" },
      { do: "announce", actions: [{ edit: "set", path: "b.txt", slot: 2 }] },
      { do: "hand", action: { edit: "rename", path: "b.txt", to: "e.txt" } },
      { do: "fork" },
      { do: "merge", intoRoot: true },
      { do: "switch", who: "previous" },
      { do: "announce", actions: [{ edit: "set", path: "a.txt", slot: 3 }], asks: true },
      { do: "hand", action: { edit: "set", path: "e.txt", slot: 1 } },
      { do: "merge", intoRoot: true },
    ],
    "merge done",
  ],
  [
    "a switch does not try to take out a fetched turn that never was in the files",
    [
      ...turn(set("b.txt", 3)),
      { do: "fork" },
      { do: "teammate", actions: [set("b.txt", 3)] },
      { do: "switch", who: "previous" },
    ],
    "switch done",
  ],
  [
    "after a prompt to a session that was not shown, a switch takes out the turns that are really in the files",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      ...turn(set("b.txt", 1)),
      ...turn(set("src/c.txt", 1), "previous"),
      { do: "fork", who: "previous", back: 1 },
    ],
    "fork checked line for line",
  ],
  [
    "undoing the merge of a fork in place leaves the user's edit beside the fork's line",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      { do: "announce", actions: [set("b.txt", 1)] },
      { do: "report" },
      hand(set("b.txt", 2)),
      { do: "merge" },
      { do: "undo" },
    ],
    "undo checked line for line",
  ],
  [
    "another clone leaves out the same hand edits of a fork in place as the clone that it was made in",
    [
      ...turn({ edit: "create", path: "e.txt" }),
      hand({ edit: "create", path: "e.txt" }),
      { do: "fork" },
      ...turn(set("e.txt", 1)),
      { do: "merge", twice: true },
    ],
    "merges repeated in another clone",
  ],
  [
    "a call that is reported late gets its changes although a denied call was open beside it",
    [
      { do: "announce", actions: [set("a.txt", 1)], asks: true },
      { do: "deny" },
      { do: "announce", actions: [set("b.txt", 1)] },
      { do: "work" },
      { do: "stop", late: true },
      { do: "undo" },
    ],
    "undo checked line for line",
  ],
  [
    "changes of a turn that cancel out are no conflict with a line that git brought between them",
    [
      { do: "announce", actions: [set("a.txt", 3)] },
      { do: "report" },
      { do: "announce", actions: [{ git: "stash" }, { git: "merge", path: "a.txt", slot: 2 }] },
      { do: "undo" },
    ],
    "undo done",
  ],
  [
    "a switch from an unrelated session that cannot move the files says that it is partial",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      ...turn(set("b.txt", 1)),
      ...turn(set("b.txt", 2), "second"),
      { do: "switch", who: "previous" },
    ],
    "switch refused: a file has changed since",
  ],
  [
    "blame follows a renamed file although the turn put a new one at its old path",
    [
      { do: "announce", actions: [{ edit: "rename", path: "a.txt", to: "e.txt" }, set("a.txt", 1)] },
      { do: "stop" },
      { do: "blame" },
    ],
    "blame: a turn's line, named",
  ],
  [
    "a file that the turn made and removed again is no conflict with one that git then brought to that path",
    [
      { do: "announce", actions: [{ edit: "create", path: "e.txt" }] },
      { do: "report" },
      { do: "announce", actions: [{ edit: "delete", path: "e.txt" }] },
      { do: "report" },
      { do: "announce", actions: [{ git: "pull", path: "e.txt", slot: 1 }] },
      { do: "undo" },
    ],
    "undo done",
  ],
  [
    "a merge in place takes a line that the fork wrote over the user's edit, which the target has too",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      ...turn(set("b.txt", 2)),
      hand(set("b.txt", 1)),
      ...turn(set("b.txt", 1)),
      { do: "merge" },
    ],
    "merge done",
  ],
  ...[true, false].map(
    (worksFirst): Case => [
      `what a late call wrote ${worksFirst ? "before" : "after"} its turn's end is not put down to another session's shell call`,
      [
        { do: "announce", who: "second", actions: [set("b.txt", 1)] },
        { do: "announce", actions: [set("a.txt", 1)] },
        ...(worksFirst ? [{ do: "work" } as const] : []),
        { do: "stop", late: true },
        { do: "undo" },
      ],
      "undo refused: the writer cannot be known",
    ],
  ),
];

const templates = new Templates();
afterAll(() => templates[Symbol.dispose]());

test.each(CASES)("%s", async (_, script, outcome) => {
  const tally = new Tally();
  expect(await play(templates, script, tally)).toBeUndefined();
  expect([...tally.keys()]).toContain(outcome);
});
