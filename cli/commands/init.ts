import { ADAPTERS, requireAdapter } from "../../core/agents/registry";
import { Checkout } from "../../core/record/checkout";
import { locked, openWorkspace } from "../../core/workspace";
import { command, openConfigured } from "../command";
import { showPath } from "../render/text";

export default command({
  usage: "[--agent NAMES] [--remove]",
  details: "Adds hooks to the agent's local settings for this project, and keeps that file out of `git status`.",
  maxArgs: 0,
  options: {
    agent: {
      value: "NAMES",
      help: `Agents to set up, separated by commas: ${ADAPTERS.map(({ name }) => name).join(", ")}`,
    },
    remove: { help: "Take the hooks out again; recorded history stays" },
  },
  examples: ["mendcode init", "mendcode init --remove"],
  async run({ host, ui, flags }) {
    const adapters = flags.agent?.split(",").map((name) => requireAdapter(name.trim())) ?? ADAPTERS;
    const workspace = flags.remove ? await openWorkspace(host) : await openConfigured(host, true);
    const setups = await Promise.all(
      [...new Set(adapters)].map(async (adapter) => ({ adapter, setup: await adapter.setup() })),
    );
    const checkout = new Checkout(workspace);
    const agents = locked(workspace, () => {
      const done = setups.map(({ adapter, setup }) => ({
        agent: adapter.name,
        title: adapter.title,
        ...(flags.remove ? setup.remove(workspace) : setup.install(workspace, process.execPath)),
      }));
      // The first scan is the slow one, so it happens here and not while an agent waits.
      if (!flags.remove) checkout.snapshot();
      workspace.repository.objects.flush();
      return done;
    });
    const verb = (changed: boolean) =>
      flags.remove
        ? changed
          ? "hooks removed from"
          : "no hooks in"
        : changed
          ? "hooks added to"
          : "already set up in";
    ui.result({ agents }, () =>
      agents.map(({ title, changed, file }) => `${title}: ${verb(changed)} ${showPath(file)}`),
    );
    if (checkout.failure) ui.remark(`warning: no snapshot can be taken. ${checkout.failure}`);
    if (flags.remove) return;
    for (const { setup } of setups) ui.hint(setup.nextStep);
    if (!workspace.repository.location.isPrivate)
      ui.hint(
        "Sessions are refs under refs/mendcode/. `git log --all` shows them, and `git push --mirror` would send them.",
      );
  },
});
