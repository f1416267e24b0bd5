import type { Environment } from "../../git/base/environment";
import { systemShell } from "../../git/base/system-git";

/** Shows text in the user's pager. False if there is none, and the text has not been shown. */
export function page(text: string, env: Environment): boolean {
  const pager = env.MENDCODE_PAGER ?? env.PAGER ?? "less";
  if (pager === "" || pager === "cat" || env.TERM === "dumb") return false;
  const shell = systemShell(env);
  // cmd.exe's exit status does not show that it found no such program.
  if (
    shell.name === "cmd.exe" &&
    !Bun.which(/^"([^"]*)"|^\S*/.exec(pager)?.findLast(Boolean) ?? "", { PATH: env.PATH })
  )
    return false;
  // Leave Ctrl-C to the pager. If it ended mendcode, the pager would be left running on the shell's terminal.
  process.on("SIGINT", () => undefined);
  // As with git, the setting is a shell command, and `less` is told to pass colours and leave the text on the screen.
  const { exitCode } = Bun.spawnSync({
    ...shell.command(pager),
    env: { LESS: "FRX", LV: "-c", ...env },
    stdio: [Buffer.from(text), "inherit", pager === "less" ? "ignore" : "inherit"],
  });
  return exitCode !== 126 && exitCode !== 127;
}
