import type { Event } from "../../../core/model/events";
import { transcriptHash } from "../../../core/model/fingerprint";
import type { Span, TurnRecord } from "../../../core/model/state";
import { writeSessionCommit } from "../../../core/store/turn-commit";
import type { ObjectStore } from "../../../git/objects/store";
import { emptySnapshot } from "../../../git/snapshot/snapshot";
import { begun, ended, STARTED, USAGE, undone } from "./events";

/** A legal history with an event of every type, whose commits are real. A new type of event needs a sample here. */
export function sampleEvents(objects: ObjectStore): Event[] {
  const common = { at: 1, subject: "Sample", trailers: {}, snapshot: emptySnapshot(objects) };
  const base = writeSessionCommit(objects, { ...common, parent: undefined });
  const said = (text: string): Span => {
    const tool = { name: "Edit", input: { z: 1, a: ["\u2028", null] } };
    const items = [{ itemId: text, kind: "tool", text, status: "completed", tool }];
    const facts = { format: 1, turnId: "t", outcome: "completed", usage: USAGE } as const;
    const transcript = { ...facts, prompt: text, items, paths: [] };
    const commit = writeSessionCommit(objects, { ...common, parent: base, transcript });
    return { base, commit, hasSnapshot: true, digest: transcriptHash(transcript) };
  };
  const record = (number: number, span: Span): TurnRecord => ({
    ...{ number, turnId: `turn-${number}`, kind: "turn", previous: number - 1, at: 2, endedAt: 3, preview: "Earlier" },
    ...{ agent: "test", outcome: "completed", usage: USAGE, project: {}, projectAfter: {}, undone: false },
    spans: [span],
  });
  const [inherited, imported, own] = [said("inherited"), said("imported"), said("own ✓")];
  const turns = [{ number: 1, text: "Tried it" }];
  const digest = {
    session: "f",
    title: "Fork",
    purpose: "Merged.",
    turns,
    omitted: 0,
    first: { number: 1, request: "Try" },
  };
  const pullRequest = { number: 1, url: "https://example.com/1", title: "Fix", state: "open", checkedAt: 5 } as const;
  return [
    { ...STARTED, title: "Samples", parent: { session: "p", atTurn: 1 } },
    { type: "history_inherited", at: 2, tip: inherited.commit, turns: [record(1, inherited)] },
    { type: "checkout_prepared", at: 2, tip: inherited.commit },
    { type: "turns_imported", at: 3, tip: imported.commit, turns: [record(2, imported)] },
    begun(3, { base }),
    { type: "tool_stepped", at: 31, activity: { watch: "calls", open: [{ id: "call", paths: ["a"] }] } },
    { ...ended(3), span: own, model: "scripted", secrets: 1, cursor: { log: "log", offset: 9 } },
    { type: "turn_supplemented", at: 40, number: 3, span: said("late"), usage: USAGE },
    { type: "turn_revised", at: 41, number: 2, span: { ...said("revised"), revisedAt: 41 }, preview: "Revised" },
    { type: "context_merged", at: 42, turns: ["turn-9"], digest },
    { ...undone([3], { tip: own.commit }), tip: base },
    { type: "redone", at: 101, groups: 1 },
    { type: "labelled", at: 102, number: 3, label: "good" },
    { type: "rewound", at: 103, numbers: [1] },
    { type: "pinned", at: 104, pinned: true },
    { type: "renamed", at: 105, title: "All events" },
    { type: "tagged", at: 106, tags: ["bug"], color: "red" },
    { type: "archived", at: 107, reason: "done" },
    { type: "restored", at: 108 },
    { type: "settle_rules_set", at: 109, rules: { idleDays: 3 } },
    { type: "pull_request_linked", at: 110, pullRequest },
    { type: "notes_written", at: 111, text: "One\nTwo" },
  ];
}
