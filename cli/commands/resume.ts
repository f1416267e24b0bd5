import { ADAPTERS } from "../../core/agents/registry";
import { UserError } from "../../core/base/errors";
import { shellWords } from "../../core/base/shell-words";
import { resumeJson } from "../../core/resume/json";
import { prepareResume } from "../../core/resume/resume";
import { command, openConfigured } from "../framework/command";
import { showHandover } from "../render/handover";

export default command({
  usage: "[SESSION] [--agent AGENT] [--print] [-- AGENT ARGS…]",
  details:
    "The agent remembers exactly the live turns. Its own log is never changed: if that holds undone turns or is gone,\na new one is written from the record. Turns made by other agents reach it as a digest.",
  maxArgs: 1,
  takesRest: true,
  options: {
    agent: { value: "AGENT", help: `Move the session to: ${ADAPTERS.map(({ name }) => name).join(", ")}` },
    print: { help: "Get it ready, and print the command instead of running it" },
  },
  examples: ["mendcode resume", "mendcode resume 3fa9c1 --agent codex", "mendcode resume -- --model opus"],
  async run({ host, ui, args: [name], rest, flags }) {
    const ready = await prepareResume(await openConfigured(host), {
      session: name ?? flags.session,
      agent: flags.agent,
    });
    const json = resumeJson(ready, rest);
    const { directory, argv, env = {}, notes, handover, draft } = json;
    for (const note of [...notes, showHandover(handover), draft && `Unsent prompt: ${draft}`])
      if (note && !ui.isJson) ui.remark(note);
    if (flags.print || ui.isJson) {
      const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWords([value])} `);
      ui.result(json, () => [[`cd ${shellWords([directory])} && ${variables.join("")}${shellWords(argv)}`]]);
      return 0;
    }
    const [program = "", ...args] = argv;
    const path = Bun.which(program, { PATH: host.env.PATH ?? "" });
    if (!path)
      throw new UserError(
        "not_found",
        `${program} is not on PATH.`,
        "Install it, or choose another agent with --agent.",
      );
    // Some agents take their folder from PWD.
    const child = Bun.spawn([path, ...args], {
      cwd: directory,
      env: { ...host.env, ...env, PWD: directory },
      stdio: ["inherit", "inherit", "inherit"],
    });
    // The terminal sends its own Ctrl-C to the agent, which often carries on after it.
    process.on("SIGINT", () => undefined);
    for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
    return await child.exited;
  },
});
