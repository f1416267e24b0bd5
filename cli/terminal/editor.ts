import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { UserError } from "../../core/base/errors";
import type { Host } from "../../core/store/workspace";
import { systemShell } from "../../git/base/system-git";
import { platform } from "../../git/platform/current";
import { join } from "../../git/platform/paths";
import { isTerminal } from "./ui";

/** The editor needs the terminal even when our input or output is a pipe. Undefined if there is none. */
function openTerminal(device: string): number | undefined {
  try {
    return openSync(device, "r+");
  } catch {
    return undefined;
  }
}

async function runEditor({ env, cwd }: Host, file: string): Promise<void> {
  const keyboard = openTerminal(platform.terminalInput);
  const screen = openTerminal(platform.terminalOutput);
  const editor = env.VISUAL || env.EDITOR || (keyboard === undefined ? undefined : platform.defaultEditor);
  if (!editor) throw new UserError("not_found", "There is no editor to open.", "Set $VISUAL or $EDITOR.");
  // Leave Ctrl-C to the editor. If it ended mendcode or the editor's shell, the editor would be left running.
  const ignore = () => undefined;
  process.on("SIGINT", ignore);
  try {
    // As with git, the setting is a shell command, such as `code --wait`.
    const status = await Bun.spawn({
      ...systemShell(env).onFile(editor, file),
      cwd,
      env,
      stdin: (await isTerminal(0)) ? "inherit" : (keyboard ?? "ignore"),
      stdout: (await isTerminal(1)) ? "inherit" : (screen ?? 2),
      stderr: "inherit",
    }).exited;
    if (status === 126 || status === 127)
      throw new UserError("not_found", `The editor "${editor}" could not be started.`, "Check $VISUAL and $EDITOR.");
    if (status !== 0)
      throw new UserError(
        "cancelled",
        `The editor "${editor}" ended with status ${status}, so its text was not used.`,
        "Run the command again, then save and quit.",
      );
  } finally {
    process.off("SIGINT", ignore);
    for (const fd of [keyboard, screen]) if (fd !== undefined) closeSync(fd);
  }
}

/**
 * Opens $VISUAL, $EDITOR or the system's editor on a private copy of `text`, and returns what was saved. The editor picks its
 * highlighting by `fileName`. This waits for a person, so no lock may be held.
 */
export async function editText(host: Host, text: string, fileName: string): Promise<string> {
  const folder = mkdtempSync(join(host.env.TMPDIR || tmpdir(), "mendcode-"));
  try {
    const file = join(folder, fileName);
    writeFileSync(file, text, { mode: 0o600 });
    await runEditor(host, file);
    return readFileSync(file, "utf8");
  } finally {
    platform.removeTree(folder);
  }
}
