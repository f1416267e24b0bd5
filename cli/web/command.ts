import { projectFolder } from "../../core/store/projects";
import { findSessionId } from "../../core/store/sessions";
import type { Environment } from "../../git/base/environment";
import { findProgram } from "../../git/base/system-git";
import { platform } from "../../git/platform/current";
import { discover } from "../../git/repository/discovery";
import { command, openConfigured, UsageError } from "../framework/command";

function portOf(text: string | undefined): number {
  if (text === undefined) return 0;
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port takes a number up to 65535, not "${text}".`);
}

/** False if no browser could be asked. */
async function openInBrowser(url: string, env: Environment): Promise<boolean> {
  const [name = "", ...args] = platform.browserOpener;
  const program = findProgram(name, env);
  if (!program) return false;
  const stdio: ["ignore", "ignore", "ignore"] = ["ignore", "ignore", "ignore"];
  // In a group of its own, or Ctrl-C would close a browser that this has started.
  return (await Bun.spawn([program, ...args, url], { env, stdio, ...platform.inOwnGroup }).exited) === 0;
}

export default command({
  usage: "[--port N] [--no-open]",
  details:
    "Serves the sessions of all your projects to your browser, until Ctrl-C: turns and diffs, review, forks, blame,\n" +
    "search and usage. It listens on 127.0.0.1 only, and its address holds a secret that is new each time.",
  maxArgs: 0,
  options: {
    port: { value: "N", help: "Listen on this port (default: a free one)" },
    "no-open": { help: "Only print the address" },
  },
  examples: ["mendcode ui", "mendcode ui --port 4100 --no-open"],
  async run({ host, ui, flags }) {
    const port = portOf(flags.port);
    const here = discover(host.cwd, host.env) || flags.session !== undefined ? await openConfigured(host) : undefined;
    const start =
      here && flags.session !== undefined
        ? `#/session?${new URLSearchParams({ project: projectFolder(here.repository.location), session: findSessionId(here.repository, flags.session) })}`
        : "";
    const { serve } = await import("./server");
    const served = await serve(host, here?.repository.location, port);
    const url = served.url + start;
    ui.result({ url }, () => [[url]]);
    ui.hint("Whoever has this address can read and change your sessions. Ctrl-C stops the page.");
    if (!flags["no-open"])
      void openInBrowser(url, host.env).then((isOpen) => {
        if (!isOpen) ui.hint("No browser could be opened. Paste the address into one.");
      });
    await new Promise((resolve) => {
      for (const signal of platform.stopSignals) process.once(signal, resolve);
    });
    await served.stop();
  },
});
