import type { Importer } from "../../core/agents/shared/logs/importer";
import { Source } from "../../core/agents/shared/logs/source";
import { UserError } from "../../core/base/errors";
import { FORMATS, IMPORTERS } from "../../core/logs/formats";
import { type Candidate, type Failure, findLogs } from "../../core/logs/survey";
import { refuseDatabase } from "../../core/logs/unreadable";
import type { Workspace } from "../../core/store/workspace";
import { download, isUrl } from "../../core/transfer/import/download";
import { importLogs } from "../../core/transfer/import/import";
import { importJson, logListJson } from "../../core/transfer/import/json";
import { listLogs } from "../../core/transfer/import/list";
import { openForImport } from "../../core/transfer/import/workspace";
import { resolve } from "../../git/platform/paths";
import { command, exclusive, UsageError } from "../framework/command";
import { showImport, showLogs, showSkipped } from "../render/import";
import { progressBar } from "../terminal/progress";
import { columnsOf } from "../terminal/text";
import type { Ui } from "../terminal/ui";

function importerNamed(name: string | undefined): Importer | undefined {
  const importer = IMPORTERS.find((known) => known.name === name);
  if (name !== undefined && !importer) throw new UsageError(`"${name}" is not a format.`, `Choose from: ${FORMATS}.`);
  return importer;
}

async function named({ host, config }: Workspace, name: string): Promise<Candidate> {
  const limit = config.limits.importSize;
  const path = resolve(host.cwd, name);
  if (!isUrl(name)) refuseDatabase(path, name);
  const source = isUrl(name) ? await download(name, limit) : Source.open(path, limit, name);
  return { name: source.name, modifiedAt: host.now(), open: () => source };
}

function remarkOnFailures(ui: Ui, failures: readonly Failure[]): void {
  if (!ui.isJson) for (const { error } of failures) ui.remark(`Left out: ${error.message}`);
}

export default command({
  usage: "[FILE | URL | --latest | --all | --list] [--deleted] [--from AGENT]",
  details:
    "Reads what `mendcode export` writes, and the log or export of any agent that --from can name.\n" +
    "Importing a log again adds only its new turns. Imported turns can be searched and resumed, but have no files.",
  maxArgs: 1,
  options: {
    latest: { help: "Take this project's newest conversation from the agents' own folders" },
    all: { help: "Take every one of them that is not recorded yet" },
    list: { help: "Only show what is there" },
    deleted: { help: "Also take those whose sessions you have deleted" },
    from: { value: "AGENT", help: `Expect, or look for, only this one of: ${FORMATS}` },
  },
  examples: ["mendcode import --all", "mendcode import --latest --from codex", "mendcode import session.json"],
  async run({ host, ui, args: [name], flags }) {
    exclusive(flags, "latest", "all");
    const isSearch = Boolean(flags.latest || flags.all || flags.list);
    if (isSearch && name !== undefined) throw new UsageError("Give a file or URL, or else --latest, --all or --list.");
    if (!isSearch && name === undefined)
      throw new UsageError("Name a file or URL to import.", "Or take this project's conversations with --all.");
    if (flags.session !== undefined) throw new UsageError("import makes its own sessions, so it takes no --session.");
    const importer = importerNamed(flags.from);
    if (isSearch && importer && !importer.find) throw new UsageError(`--from ${importer.name} needs a file or URL.`);

    using workspace = await openForImport(host);
    if (workspace.problem) throw workspace.problem;
    const candidates =
      name === undefined ? await findLogs(workspace, importer) : [{ ...(await named(workspace, name)), importer }];
    using bar = await progressBar(ui, host.env, flags.list ? "Reading" : "Importing");
    const plan = { candidates, isSearch, onlyFirst: flags.latest, withDeleted: flags.deleted, onProgress: bar.report };
    if (flags.list) {
      const { logs, failures } = listLogs(workspace, plan);
      bar.report(1, 1);
      remarkOnFailures(ui, failures);
      ui.result(logListJson(logs, failures), () => showLogs(logs, columnsOf(ui, host.env)));
      if (logs.some(({ newTurns }) => newTurns > 0)) ui.hint("`mendcode import --all` brings in what is new.");
      return 0;
    }

    const report = importLogs(workspace, plan);
    bar.report(1, 1);
    const { sessions, recorded, deleted, failures } = report;
    if (sessions.length + recorded.length + deleted.length + failures.length === 0)
      throw new UserError(
        "not_found",
        `No ${importer?.name ?? "agent's"} conversation was found for ${workspace.repository.root}.`,
        "If the agent keeps its logs elsewhere, set CLAUDE_CONFIG_DIR or CODEX_HOME, or name the file.",
      );
    remarkOnFailures(ui, failures);
    ui.result(importJson(report), () => showImport(report, Boolean(flags.all), columnsOf(ui, host.env)));
    const changed = sessions.filter(({ state }) => state !== "unchanged");
    if (!ui.isJson) for (const remark of showSkipped(flags.all ? changed : sessions)) ui.remark(remark);
    if (deleted.length > 0) ui.hint("Add --deleted to bring back what you have deleted.");
    const [only] = changed;
    if (only && changed.length > 1)
      ui.hint("`mendcode search WORDS` searches them, and `mendcode sessions` lists them.");
    else if (only)
      ui.hint(`\`mendcode timeline ${only.id}\` shows it, and \`mendcode resume ${only.id}\` continues it.`);
    return failures.length > 0 ? 1 : 0;
  },
});
