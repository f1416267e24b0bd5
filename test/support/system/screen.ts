import type { Sandbox } from "../sandbox";
import { until } from "../scenarios/recording";

/** A program's interactive screen, in a tmux server of its own. */
export function startScreen(repo: Sandbox, argv: string[], columns: number, rows: number, env?: Sandbox["env"]) {
  const tmux = (...args: string[]) =>
    repo.exec(["tmux", "-u", "-S", `${repo.base}/tmux`, "-f", "/dev/null", ...args], { env }).stdout;
  const text = () => tmux("capture-pane", "-p");
  const size = ["-x", String(columns), "-y", String(rows)];
  const pid = Number(tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, ...argv));
  const shows = (wanted: string | RegExp) =>
    until(
      () => (typeof wanted === "string" ? text().includes(wanted) : wanted.test(text())),
      () => `"${wanted}" in\n${text()}`,
    );
  const press = (...keys: string[]) => tmux("send-keys", ...keys);
  const write = (typed: string) => tmux("send-keys", "-l", typed);
  const paste = (pasted: string) => tmux("set-buffer", pasted, ";", "paste-buffer", "-p");
  const isOpen = () => tmux("list-panes") !== "";
  return {
    tmux,
    text,
    shows,
    press,
    write,
    paste,
    isOpen,
    kill: () => process.kill(pid, "SIGKILL"),
    /** Enter follows once the text has appeared. */
    async enter(typed: string) {
      write(typed);
      await shows(typed.trim());
      press("Enter");
    },
    [Symbol.dispose]() {
      if (pid > 0 && isOpen()) process.kill(pid, "SIGKILL");
      tmux("kill-server");
    },
  };
}
