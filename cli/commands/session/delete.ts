import { asUserError } from "../../../core/base/errors";
import { deleteSession, deleteUnreadable, findDeletable, requireDeletable } from "../../../core/organise/delete";
import { type DeletionJson, deletionJson } from "../../../core/organise/json";
import { describeSession, type SessionDetails } from "../../../core/query/describe";
import { repairAndOpen } from "../../../core/record/open-session";
import { sessionIds } from "../../../core/store/sessions";
import type { Workspace } from "../../../core/store/workspace";
import { quotePath } from "../../../git/base/quote-path";
import { command, openConfigured } from "../../framework/command";
import { CONFIRM_OPTIONS, confirmDeletion } from "../../shared/confirm";
import { count } from "../../terminal/text";
import { inert } from "../../terminal/ui";
import { targetsOf } from "./target";

/** Undefined if the journal is damaged or gone. */
async function detailsOf(workspace: Workspace, id: string): Promise<SessionDetails | undefined> {
  try {
    return sessionIds(workspace.repository).includes(id)
      ? await describeSession(repairAndOpen(workspace, id))
      : undefined;
  } catch (error) {
    if (asUserError(error)?.code !== "damaged") throw error;
    return undefined;
  }
}

function inWords(id: string, details: SessionDetails | undefined): string {
  if (!details) return `session ${id}, whose journal cannot be read`;
  const { pinned, turns, title } = details;
  return `${pinned ? "pinned " : ""}session ${id} (${count(turns, "turn")})${title && `: ${inert(title)}`}`;
}

interface Doomed {
  id: string;
  details: SessionDetails | undefined;
  json: DeletionJson;
}

/** What outlasts the session, given that all of `going` are deleted. */
function staying({ json: { forks, worktree } }: Doomed, going: ReadonlySet<string>): string[] {
  const lasting = forks.filter((id) => !going.has(id));
  return [
    ...(lasting.length > 0 ? [`Its forks keep the turns that they share with it: ${lasting.join(", ")}`] : []),
    ...(worktree ? [`Its worktree stays: ${inert(quotePath(worktree))}`] : []),
  ];
}

export default command({
  usage: "[SESSION…] [--dry-run | --yes]",
  details:
    "Your files and its forks stay. It leaves the search index, and a fetch does not bring it back.\n" +
    "Its worktree stays too, unless you run `session remove-worktree` first.\n" +
    "If one of several is at work, none is deleted. To put one away and lose nothing, use `session archive`.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: CONFIRM_OPTIONS,
  examples: ["mendcode session delete 3fa9c1", "mendcode session delete 3fa9c1 77b0e2 --yes"],
  async run({ host, ui, args, flags }) {
    const workspace = await openConfigured(host);
    const ids = new Set(targetsOf(flags, args).map((name) => findDeletable(workspace.repository, name)));
    const doomed: Doomed[] = [];
    for (const id of ids) {
      const details = await detailsOf(workspace, id);
      doomed.push({ id, details, json: deletionJson(workspace.repository, id, details) });
    }
    const jsonWith = (added: Partial<DeletionJson>) => {
      const sessions = doomed.map(({ json }) => ({ ...json, ...added }));
      return args.length > 1 ? { sessions } : sessions[0];
    };
    const preview = doomed.flatMap((it) => [
      `This would delete ${inWords(it.id, it.details)}`,
      ...staying(it, ids),
      ...(it.details ? [] : ["`mendcode doctor --fix` may be able to mend it instead."]),
    ]);
    if (flags["dry-run"]) {
      ui.result(jsonWith({ dryRun: true }), () => preview);
      return;
    }
    for (const { id, details } of doomed) if (details) requireDeletable(workspace, id);
    if (!flags.yes) ui.print(preview.join("\n"));
    await confirmDeletion(ui, flags.yes, `Delete ${ids.size > 1 ? "them" : "it"} for good?`);
    for (const it of doomed) {
      (it.details ? deleteSession : deleteUnreadable)(workspace, it.id);
      ui.print([`Deleted ${inWords(it.id, it.details)}`, ...(flags.yes ? staying(it, ids) : [])].join("\n"));
    }
    const hint = `${ids.size > 1 ? "Their" : "Its"} objects are still stored. \`mendcode gc\` frees those that nothing else needs.`;
    ui.result(jsonWith({ deleted: true, hint }), () => []);
    ui.hint(hint);
  },
});
