import type { Environment } from "../../git/base/environment";
import { platform } from "../../git/platform/current";

/** Shows text in the user's pager. False if there is none, and the text has not been shown. */
export function page(text: string, env: Environment): boolean {
  const pager = env.MENDCODE_PAGER ?? env.PAGER ?? "less";
  if (pager === "" || pager === "cat" || env.TERM === "dumb") return false;
  // Leave Ctrl-C to the pager. If it ended mendcode, the pager would be left running on the shell's terminal.
  process.on("SIGINT", () => undefined);
  // As with git, the setting is a shell command, and `less` is told to pass colours and leave the text on the screen.
  const { exitCode } = Bun.spawnSync([platform.shell, "-c", pager], {
    env: { LESS: "FRX", LV: "-c", ...env },
    stdio: [Buffer.from(text), "inherit", pager === "less" ? "ignore" : "inherit"],
  });
  return exitCode !== 126 && exitCode !== 127;
}
