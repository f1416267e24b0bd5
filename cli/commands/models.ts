import { loadUserConfig } from "../../core/config/load";
import { listModels, type ModelsJson, type ProviderModels } from "../../core/drivers/engine/offered";
import { command } from "../framework/command";
import { count, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

function standingOf({ models, error }: ProviderModels): string {
  if (error) return "no list";
  return models ? count(models.length, "model") : "not asked";
}

function showModels({ configured, providers }: ModelsJson, { bold, dim }: Colors): string[] {
  const settings = table(configured.map(({ setting, name }) => [`engine.${setting}`, inert(name)]));
  const lists = providers.map((provider) => [
    `${bold(provider.name)} ${dim(`(${provider.host ?? provider.type})`)}: ${standingOf(provider)}`,
    ...(provider.models ?? []).map((name) => `  ${inert(name).replaceAll("\n", " ")}`),
  ]);
  return [settings, ...lists]
    .filter((lines) => lines.length > 0)
    .flatMap((lines, position) => (position > 0 ? ["", ...lines] : lines));
}

export default command({
  usage: "[--offline]",
  details:
    "These are the built-in engine's models. Each provider in your user config is asked for its list, for up to 10\n" +
    "seconds. One that gives none is named in a warning, and the others are listed all the same.",
  maxArgs: 0,
  options: { offline: { help: "Show only what is configured, and ask no server" } },
  examples: ["mendcode models", "mendcode models --offline"],
  async run({ host, ui, flags }) {
    const json = await listModels({ host, config: await loadUserConfig(host.env) }, { asks: !flags.offline });
    const { configured, providers } = json;
    const isEmpty = configured.length + providers.length === 0;
    ui.result(json, () => (isEmpty ? ["No model is configured."] : showModels(json, ui.colors)));
    const problems = [...configured.map(({ error }) => error), ...providers.map(({ error }) => error?.message)];
    for (const problem of ui.isJson ? [] : problems.filter(Boolean)) ui.remark(`warning: ${problem}`);
    ui.hint(
      isEmpty
        ? "Set engine.model or engine.providers in your user config, usually ~/.config/mendcode/config.yaml."
        : "`mendcode session model MODEL` sets a session's model.",
    );
  },
});
