import bash from "../../templates/completions/bash.txt" with { type: "text" };
import fish from "../../templates/completions/fish.txt" with { type: "text" };
import zsh from "../../templates/completions/zsh.txt" with { type: "text" };
import { complete } from "../completion/complete";
import { type CatalogueEntry, type Command, command, UsageError } from "../framework/command";

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));

/** It is handed the commands, since the catalogue that lists them also lists this one. */
export function completionsOf(commands: ReadonlyMap<string, CatalogueEntry>): Command {
  return command({
    usage: "bash|zsh|fish",
    details: "Completes commands, options, session ids, labels and turn numbers.",
    maxArgs: 1,
    takesRest: true,
    options: { for: { help: "Used by the scripts: list what can complete the words after --" } },
    examples: [
      'eval "$(mendcode completions bash)"      # in ~/.bashrc',
      "source <(mendcode completions zsh)       # in ~/.zshrc, after compinit",
      "mendcode completions fish > ~/.config/fish/completions/mendcode.fish",
    ],
    async run({ host, ui, args: [shell = ""], rest, flags }) {
      if (flags.for) {
        const lines = await complete(host, commands, rest);
        ui.result({ lines }, () => [lines]);
        return;
      }
      const script = SCRIPTS.get(shell);
      if (!script) throw new UsageError("Name a shell: bash, zsh or fish.");
      ui.result({ shell, script }, () => [[script.trimEnd()]]);
    },
  });
}
