/** Scripts on which the simulator once found a fault, shrunk. */
import { afterAll, expect, test } from "bun:test";
import { play } from "./play";
import { Templates } from "./site";
import type { Action, Edit, Step, Who } from "./steps";
import { Tally } from "./world";

const set = (path: string, slot: number): Edit => ({ edit: "set", path, slot });
const hand = (action: Action): Step => ({ do: "hand", action });
const turn = (action: Action, who?: Who): Step[] => [
  { do: "announce", who, actions: [action] },
  { do: "stop", who },
];

const git = (name: "commit" | "checkout" | "stash" | "stash pop" | "reset" | "reset back"): Action => ({ git: name });
const call = (action: Action): Step[] => [{ do: "announce", actions: [action] }, { do: "report" }];
const MERGED_FORK: Step[] = [...turn(set("b.txt", 1)), { do: "fork" }, ...turn(set("a.txt", 3)), { do: "merge" }];
const LATE_CALL: Step[] = [
  ...turn(set("a.txt", 1)),
  { do: "fork" },
  { do: "announce", actions: [set("e.txt", 2)] },
  { do: "stop", late: true },
  { do: "report" },
  hand(git("stash")),
];
const EDIT_AND_STASH: Step[] = [{ do: "announce", actions: [set("a.txt", 1), git("stash")] }, { do: "stop" }];

type Case = [name: string, script: Step[], outcome: string];

const CASES: Case[] = [
  [
    "redo keeps the user's edit, which the turn had stashed and the user popped before it ended",
    [hand(set("a.txt", 3)), ...call(git("stash")), hand(git("stash pop")), { do: "undo" }, { do: "redo" }],
    "redo done",
  ],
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
  ...([{ do: "undo" }, { do: "fork", who: "previous", onConflict: "merge" }] as const).map(
    (last): Case => [
      `${last.do} after a merge in place keeps an edit that was made together with one to the fork's own line`,
      [
        ...turn(set("b.txt", 1)),
        { do: "fork" },
        ...call(set("a.txt", 2)),
        hand(set("a.txt", 1)),
        hand(set("a.txt", 2)),
        { do: "merge" },
        last,
      ],
      last.do === "undo" ? "undo done" : "forks of forks",
    ],
  ),
  [
    "a switch to a merged fork keeps the user's edit over the line of a turn that the fork kept",
    [
      ...turn(set("a.txt", 3)),
      { do: "fork" },
      ...turn(git("reset")),
      { do: "fork", back: 1, keepFiles: true },
      { do: "announce", actions: [set("b.txt", 2)], named: true },
      hand(set("a.txt", 3)),
      { do: "merge", intoRoot: true },
      { do: "switch", who: "previous" },
    ],
    "switch done",
  ],
  [
    "a merge brings a kept turn, with what the user wrote during its shell call",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      { do: "announce", actions: [set("e.txt", 2)] },
      hand(set("e.txt", 3)),
      { do: "fork", back: 1, keepFiles: true },
      ...turn(set("b.txt", 3)),
      { do: "merge", intoRoot: true },
      { do: "undo" },
    ],
    "undo done",
  ],
  [
    "a merge's switch leaves a line that a later turn wrote over work which both sessions have",
    [
      ...MERGED_FORK,
      { do: "fork", who: "previous" },
      ...turn(set("a.txt", 3), "previous"),
      { do: "fork", who: "previous" },
      ...turn(set("b.txt", 2), "previous"),
      { do: "merge", who: "previous" },
    ],
    "merge done",
  ],
  [
    "a second merge does not bring back the first one's work, which the user has stashed",
    [...MERGED_FORK, { do: "switch", who: "previous" }, hand(git("stash")), ...turn(set("e.txt", 1)), { do: "merge" }],
    "merge done",
  ],
  [
    "a merge says that the files lack what a late call wrote",
    [...LATE_CALL, { do: "merge" }],
    "merge partial: the writer cannot be known",
  ],
  [
    "a merge follows the user, who stashed what a late call wrote before the fork's next turn",
    [...LATE_CALL, ...turn(set("b.txt", 1)), { do: "merge" }],
    "merge done",
  ],
  [
    "a merge says that a call committed work and left the branch, and a switch does not bring that work",
    [
      ...turn(set("e.txt", 1)),
      { do: "fork" },
      { do: "announce", actions: [set("a.txt", 2), git("commit"), git("checkout")] },
      { do: "merge" },
      { do: "switch", who: "previous" },
    ],
    "merge partial: the writer cannot be known",
  ],
  [
    "undo finds work that was committed in a fork's detached worktree and left there",
    [
      ...turn(set("a.txt", 2)),
      { do: "fork", worktree: true },
      hand(git("commit")),
      ...turn(git("checkout")),
      { do: "undo", back: 1 },
    ],
    "undo refused: the changes left with a branch",
  ],
  [
    "the older line that a stash laid bare is not the turn's work on another branch",
    [
      ...turn(set("a.txt", 1)),
      ...turn(git("stash")),
      hand(git("stash pop")),
      hand(git("commit")),
      hand(git("checkout")),
      hand(git("checkout")),
      { do: "undo", back: 1 },
    ],
    "undo done",
  ],
  [
    "undo does not bring back a commit that the turn pulled and dropped again",
    [...call({ git: "pull", path: "b.txt", slot: 1 }), ...call(git("reset back")), { do: "undo" }],
    "undo done",
  ],
  [
    "a fork that keeps the files knows which of its parent's turns they lack",
    [
      ...turn(set("a.txt", 1)),
      { do: "fork" },
      ...turn(set("b.txt", 3)),
      { do: "switch", who: "previous" },
      hand(set("b.txt", 3)),
      { do: "fork", who: "previous", keepFiles: true },
      { do: "fork", back: 1 },
    ],
    "forks of forks",
  ],
  [
    "a merge's switch plays both the turn that stashed and the one that popped",
    [
      ...turn(set("e.txt", 1)),
      ...turn(git("stash")),
      ...turn(git("stash pop")),
      { do: "fork", back: 2 },
      ...turn(set("a.txt", 1)),
      { do: "merge" },
    ],
    "merge checked line for line",
  ],
  [
    "undo takes out what one turn wrote and stashed, and the next popped",
    [...EDIT_AND_STASH, ...turn(git("stash pop")), { do: "undo", back: 1 }],
    "undo checked line for line",
  ],
  [
    "undo says that what the turn wrote and stashed stays, once the user has popped it",
    [...EDIT_AND_STASH, hand(git("stash pop")), { do: "undo" }],
    "undo partial: stashed work has come back",
  ],
  [
    "undo leaves a colleague's line that a call pulled after stashing the turn's own edit of that line",
    [
      ...call(set("a.txt", 1)),
      { do: "announce", actions: [git("stash"), { git: "pull", path: "a.txt", slot: 1 }] },
      { do: "undo" },
    ],
    "undo done",
  ],
  [
    "undo does not put an earlier turn's line, which a call stashed, over the one that the call then pulled",
    [
      ...turn(set("a.txt", 1)),
      { do: "announce", actions: [git("stash"), { git: "pull", path: "a.txt", slot: 1 }] },
      { do: "undo" },
    ],
    "undo refused: lines collide",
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
