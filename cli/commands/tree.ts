import { titleOf } from "../../core/model/state";
import { familyTree, type SessionNode } from "../../core/query/tree";
import { openSession } from "../../core/record/open-session";
import { currentSessionId } from "../../core/store/local";
import { command, openConfigured, UsageError, wholeNumber } from "../framework/command";
import { FILTERS, type Filter, isListed, showTree } from "../render/tree";
import { turnJson } from "../render/turn";
import { columnsOf } from "../terminal/text";

/** Sessions and sub-agents, each after its parent. */
function nodesJson(
  { journal, parent, isRunning, unmerged, directory, tokens, activeMs, forks, turns }: SessionNode,
  filter: Filter,
  current: string | undefined,
): object[] {
  const { id, state } = journal;
  const listed = turns.filter(({ turn }) => isListed(turn, filter));
  const place = {
    id,
    parent: parent ?? null,
    kind: state.parent ? "fork" : "session",
    atTurn: state.parent?.atTurn ?? null,
    unmerged,
  };
  const facts = {
    title: titleOf(state),
    current: id === current,
    last: state.last,
    running: isRunning,
    readOnly: state.readOnly ?? false,
    directory,
    tokens,
    activeMs,
  };
  return [
    { ...place, ...facts, turns: listed.map(({ turn }) => turnJson(turn)) },
    ...turns.flatMap(({ turn, subAgents }) =>
      subAgents.map(({ call, ...helper }) => ({
        id: call,
        ...helper,
        parent: id,
        kind: "subagent",
        atTurn: turn.number,
        unmerged: 0,
      })),
    ),
    ...[...forks, ...turns.flatMap((turn) => turn.forks)].flatMap((fork) => nodesJson(fork, filter, current)),
  ];
}

export default command({
  usage: "[SESSION] [--filter FILTER]",
  details: "Forks hang from the turn at which they were cut, and sub-agents from the turn that started them.",
  maxArgs: 1,
  options: {
    filter: { value: "FILTER", help: "everything (default), turns (no sub-agents), branches (no turns), or labelled" },
    width: { value: "N", help: "Fit N columns (default: the terminal's width, or $COLUMNS)" },
  },
  examples: ["mendcode tree", "mendcode tree --filter branches"],
  async run({ host, ui, args: [name], flags }) {
    const filter = FILTERS.find((known) => known === (flags.filter ?? "everything"));
    if (!filter) throw new UsageError(`--filter is one of ${FILTERS.join(", ")}.`);
    const width = wholeNumber("width", flags.width) ?? columnsOf(ui, host.env);
    const workspace = await openConfigured(host);
    const roots = familyTree(
      workspace.repository,
      openSession(workspace, name ?? flags.session),
      filter === "everything",
    );
    const current = currentSessionId(workspace.repository);
    ui.result({ nodes: roots.flatMap((root) => nodesJson(root, filter, current)) }, () =>
      showTree(roots, { filter, current, colors: ui.colors, width }),
    );
  },
});
