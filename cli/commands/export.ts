import { statSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import { repairAndOpen } from "../../core/record/open-session";
import { findTurns, nameTurns } from "../../core/store/find-turn";
import type { Journal } from "../../core/store/journal";
import type { Workspace } from "../../core/store/workspace";
import type { ExportDestination, ExportedJson } from "../../core/transfer/export/json";
import { redactedRecording } from "../../core/transfer/export/recording";
import { SessionExport } from "../../core/transfer/export/session";
import { extname, leadsOutside, relative } from "../../git/platform/paths";
import { type Context, command, exclusive, type Options, openConfigured, UsageError } from "../framework/command";
import { DOCUMENT_FORMATS, harmless } from "../render/export/formats";
import { hasScreen, pickSession } from "../shared/picker";
import { sessionAndRange } from "../shared/session-and-range";
import { copyToClipboard, MAX_COPY_BYTES, tooLongToCopy } from "../terminal/clipboard";
import { editText } from "../terminal/editor";
import { OutputFile } from "../terminal/output-file";
import { count, showBytes } from "../terminal/text";
import { inert, isTerminal, writeAll } from "../terminal/ui";

const EXTENSIONS = { json: "json", markdown: "md", html: "html", jsonl: "jsonl" } as const;
type Format = keyof typeof EXTENSIONS;
const FORMATS = Object.keys(EXTENSIONS) as Format[];

/** A recording has to stay whole to be replayed, so it takes none of these. */
const CONTENT_OPTIONS = {
  "no-reasoning": { help: "Leave out the model's thinking" },
  "no-tools": { help: "Leave out tool calls and their results" },
  "tool-names": { help: "Keep each tool call's name and status, without its input and output" },
  "no-diffs": { help: "Name the changed files, without their diffs" },
  "no-metadata": { help: "Leave out the directory, tags, agents, models, tokens, commits and branches" },
  "no-timestamps": { help: "Leave out all times" },
  full: { help: "Do not cut long tool output or diffs in Markdown and HTML" },
  sanitize: { help: "Replace all content with markers, and keep only the structure" },
  edit: { help: "Open the export in your editor first" },
} as const satisfies Options;

const OPTIONS = {
  format: { value: "FORMAT", help: `${FORMATS.join(", ")} (default: by the extension of -o, else json)` },
  output: { short: "o", value: "PATH", help: "Write to a file, or to a new file in a folder" },
  force: { help: "Replace the file if it exists" },
  copy: { help: "Copy to the clipboard, through the terminal" },
  compat: { help: "Write JSON exactly as other tools read mendcode-session@1, without diffs or calls' inputs" },
  ...CONTENT_OPTIONS,
} as const satisfies Options;

const ALTERED_RECORDING =
  "warning: a stored secret was redacted, so `replay` may find that the recording does not match its hashes.";

type ExportContext = Context<typeof OPTIONS>;

function chooseFormat({ format, output = "" }: ExportContext["flags"]): Format {
  const name = (format ?? extname(output).slice(1)).toLowerCase();
  const known = FORMATS.find((candidate) => name === candidate || name === EXTENSIONS[candidate]);
  if (!known && format !== undefined)
    throw new UsageError(`--format is one of ${FORMATS.join(", ")}, not "${format}".`);
  return known ?? "json";
}

function checkUsage({ flags }: ExportContext, format: Format): void {
  exclusive(flags, "output", "copy");
  exclusive(flags, "edit", "json");
  exclusive(flags, "no-tools", "tool-names");
  if (flags.compat && format !== "json")
    throw new UsageError(`--compat writes JSON, not ${format}.`, "Leave out --compat, or use --format json.");
  if (flags.compat && (flags["no-metadata"] || flags["no-timestamps"]))
    throw new UsageError(
      "--compat does not go with --no-metadata or --no-timestamps: the format requires the directory and the times.",
      "--sanitize replaces the directory with a marker.",
    );
  if (flags.output === "") throw new UsageError("-o needs a file or a folder.");
  if (flags.force && flags.output === undefined) throw new UsageError("--force goes with -o.");
  const misfit = format === "jsonl" && Object.keys(CONTENT_OPTIONS).find((name) => name in flags);
  if (misfit)
    throw new UsageError(
      `--format jsonl does not take --${misfit}: a recording has to stay whole to be replayed.`,
      `Use --${misfit} with json, markdown or html.`,
    );
}

/**
 * Lets the user pick a session, but only if stdout is a terminal. A script means the current session, and a pager at
 * the end of a pipe needs the terminal for itself.
 */
async function picked({ host, ui }: ExportContext, workspace: Workspace): Promise<string | undefined> {
  const canAsk = (await hasScreen(ui, host.env)) && (await isTerminal(1));
  return canAsk ? pickSession(workspace, "Export", "export") : undefined;
}

async function edited({ host }: ExportContext, chunks: Iterable<string>, format: Format): Promise<string> {
  const text = await editText(host, [...chunks].join(""), `session.${EXTENSIONS[format]}`);
  if (text.trim()) return text;
  throw new UserError("cancelled", "The text was left empty, so nothing was exported.", "Run the command again.");
}

/** Stops reading as soon as the text is known to be too long. */
async function copy({ host }: ExportContext, chunks: Iterable<string>): Promise<number> {
  let text = "";
  for (const chunk of chunks) {
    text += chunk;
    if (text.length > MAX_COPY_BYTES) throw tooLongToCopy();
  }
  await copyToClipboard(text, host.env);
  return Buffer.byteLength(text);
}

function print(chunks: Iterable<string>): void {
  for (const chunk of chunks) if (!writeAll(1, Buffer.from(chunk))) return;
}

/** For --json, which promises one JSON document whatever the format. */
function* wrapped(chunks: Iterable<string>, fields: object): Generator<string> {
  yield `${JSON.stringify(fields).slice(0, -1)},"text":"`;
  for (const chunk of chunks) yield JSON.stringify(chunk).slice(1, -1);
  yield '"}\n';
}

function remarkOnGaps({ ui }: ExportContext, { state }: Journal, { unreadable }: SessionExport): void {
  if (state.running)
    ui.remark(`warning: turn ${state.running.number} is still running, so what it adds is not exported.`);
  if (unreadable.length === 0) return;
  ui.remark(`warning: the files of ${nameTurns(unreadable)} cannot be read, so the export has no diff of them.`);
  ui.hint("Run `mendcode doctor`.");
}

export default command({
  usage:
    "[SESSION] [RANGE] [--format json|markdown|html|jsonl] [-o PATH [--force] | --copy] [--edit]\nRANGE [--format json|markdown|html] [-o PATH [--force] | --copy] [--edit] [--sanitize]",
  details:
    "Writes the live turns, or those of RANGE, and their diffs, with secrets redacted, to stdout. HTML is one page\n" +
    "that needs nothing else. jsonl is the whole journal, undone turns included, for `mendcode replay`.",
  maxArgs: 2,
  options: OPTIONS,
  examples: [
    "mendcode export -o session.html",
    "mendcode export 3..5 -o review.html",
    "mendcode export --format markdown --no-tools --copy",
    "mendcode export 'Fix the login' --sanitize -o reports/",
  ],
  async run(context) {
    const { host, ui, args, flags } = context;
    const format = chooseFormat(flags);
    checkUsage(context, format);
    const workspace = await openConfigured(host);
    const { name, range } = sessionAndRange(workspace, ui, args, flags.session);
    if (range !== undefined && format === "jsonl")
      throw new UsageError(
        "--format jsonl does not take a range: a recording has to stay whole to be replayed.",
        "Use a range with json, markdown or html.",
      );
    const journal = repairAndOpen(
      workspace,
      name ?? (range === undefined ? await picked(context, workspace) : undefined),
    );
    const chosen = range === undefined ? undefined : findTurns(journal, range);
    const undone = flags.compat && chosen?.find((turn) => turn.undone);
    if (undone)
      throw new UsageError(
        `Turn ${undone.number} is undone, and --compat has no way to say so.`,
        "Name live turns, or leave --compat out.",
      );
    const document = format === "jsonl" ? undefined : DOCUMENT_FORMATS[format];
    const session = new SessionExport(workspace, journal, {
      turns: chosen,
      omit: {
        reasoning: flags["no-reasoning"],
        tools: flags["no-tools"],
        toolText: flags["tool-names"],
        diffs: flags["no-diffs"],
        metadata: flags["no-metadata"],
        timestamps: flags["no-timestamps"],
      },
      sanitize: flags.sanitize,
      caps: flags.full ? undefined : document?.caps,
      compat: flags.compat,
      plain: format !== "json",
    });
    const { output: path = "-", force } = flags;
    const title = flags.sanitize ? `session ${journal.id}` : session.header.title;
    const file = path === "-" ? undefined : new OutputFile(host, { path, force, title, extension: EXTENSIONS[format] });
    const written = harmless(
      document
        ? (await document.load())(session)
        : redactedRecording(workspace, journal, () => ui.remark(ALTERED_RECORDING)),
    );
    const chunks = flags.edit ? [await edited(context, written, format)] : written;
    const about = { session: journal.id, format };
    const report = (bytes: number, where: string, destination: ExportDestination) => {
      const { truncated } = session;
      const turns = document && (chosen?.length ?? journal.state.liveTurns);
      const what = turns === undefined ? "the recording" : count(turns, "turn");
      const size = showBytes(bytes) + (truncated ? ", truncated" : "");
      const json: ExportedJson = { ...about, ...destination, bytes, turns, truncated };
      ui.result(json, () => [`Exported ${what} to ${where} (${size}).`]);
    };
    if (file) {
      const full = file.write(chunks);
      const near = relative(host.cwd, full);
      const inWorktree = relative(workspace.repository.root, full);
      report(statSync(full).size, inert(leadsOutside(near) ? full : near), {
        file: leadsOutside(inWorktree) ? full : inWorktree,
      });
    } else if (flags.copy) {
      report(await copy(context, chunks), "the clipboard", { copied: true });
      ui.hint("If there is nothing to paste, allow OSC 52 in your terminal, and `set-clipboard on` in tmux.");
    } else print(ui.isJson && format !== "json" ? wrapped(chunks, about) : chunks);
    if (document) remarkOnGaps(context, journal, session);
  },
});
