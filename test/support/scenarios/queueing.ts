import { ChatServer, call, type Step } from "../agents/engine";
import { sandbox } from "../sandbox";
import { gate } from "./recording";
import { start } from "./sending";

/** A project whose turns run on the built-in engine, against a scripted model. */
export function engineProject(config: object = {}) {
  const repo = sandbox({ "greet.txt": "hello\n" });
  const model = new ChatServer();
  model.configure(repo, {}, config);
  return {
    repo,
    model,
    /** Starts a turn, and returns once its command is running. `open` lets that end. */
    async busy(...then: Step[]) {
      const { command, reached, open } = gate(repo);
      model.script("Work", [...call("shell", { command: `echo 1 > work.txt; ${command}` })], ...then);
      const { child, done } = start(repo, "send", "Work", "--allow", "command", "--json");
      await reached();
      return { child, open, done: done.then(({ exitCode, stdout }) => ({ exitCode, ...JSON.parse(stdout || "{}") })) };
    },
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      repo[Symbol.dispose]();
    },
  };
}
