import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { UserError } from "../../core/base/errors";
import { shellWords } from "../../core/base/shell-words";
import { openWorkspace } from "../../core/record/lock";
import { currentSessionId } from "../../core/store/local";
import { realPath } from "../../git/base/disk";
import { findGit, findProgram, systemShell } from "../../git/base/system-git";
import { platform } from "../../git/platform/current";
import { command } from "../framework/command";
import { indent } from "../terminal/text";

const TURNS = [
  ["Greet the user by name", `printf 'echo "Hello, $1!"\\n' > greet.sh`],
  ["Add a farewell script", `printf 'echo "Goodbye, $1."\\n' > farewell.sh; echo 'See also farewell.sh.' >> README.md`],
  ["Tidy up", "rm greet.sh README.md .env"],
] as const;

export default command({
  usage: "",
  details:
    "Records three real turns, undoes one, commits the rest and forks, all in a temporary folder.\n" +
    "No agent or model is needed.",
  maxArgs: 0,
  options: {},
  examples: ["mendcode demo"],
  async run({ host, ui }) {
    if (!findGit(host.env))
      throw new UserError("unsupported", "The demo needs git, which is not on PATH.", "Install git and try again.");
    const scratch = realPath(mkdtempSync(`${tmpdir()}/mendcode-demo-`));
    const directory = `${scratch}/project`;
    const forkDirectory = `${scratch}/fork`;
    // A home of its own keeps the user's git and mendcode settings out of it.
    const env = {
      PATH: host.env.PATH,
      HOME: `${scratch}/home`,
      [platform.homeVariable]: `${scratch}/home`,
      TZ: host.env.TZ,
      FORCE_COLOR: ui.colors.bold("") === "" ? "0" : "1",
    };
    const shell = systemShell(host.env);
    if (shell.name !== "sh")
      throw new UserError("unsupported", "The demo needs git's bash.", "Install Git for Windows and try again.");
    const execute = ([program = "", ...args]: readonly string[]) => {
      const argv = [program === "mendcode" ? process.execPath : program, ...args];
      // On Windows only git's bash has `ls`.
      const { cmd } = program === "ls" ? shell.command(shellWords(argv)) : { cmd: argv };
      const { stdout, stderr, success } = Bun.spawnSync(cmd, { cwd: directory, env });
      if (!success)
        throw new UserError(
          "io",
          `\`${shellWords([program, ...args])}\` failed: ${stderr}`,
          `Its files are in ${scratch}.`,
        );
      return stdout.toString();
    };
    const perform = (...argv: string[]) => {
      ui.print(ui.colors.cyan(`$ ${shellWords(argv)}`));
      const output = execute(argv);
      if (output) ui.print(indent(output).join("\n"));
    };
    const say = (text: string) => ui.print(`\n${ui.colors.bold(text)}`);

    for (const folder of [directory, env.HOME]) mkdirSync(folder);
    writeFileSync(`${directory}/greet.sh`, "echo Hello\n");
    writeFileSync(`${directory}/README.md`, "Run greet.sh.\n");
    writeFileSync(`${directory}/.gitignore`, ".env\n");
    writeFileSync(`${directory}/.env`, "GREETING=Hello\n");
    writeFileSync(`${env.HOME}/.gitconfig`, "[user]\nname = demo\nemail = demo@localhost\n");
    execute(["git", "init", "--quiet"]);
    execute(["git", "add", "."]);
    execute(["git", "commit", "--quiet", "-m", "Start"]);
    ui.print(`A scratch repository: ${directory}`);

    say("Three turns. Shell commands stand in for an agent, and the last one goes too far.");
    for (const [prompt, script] of TURNS) {
      ui.print(ui.colors.cyan(`$ mendcode run -m '${prompt}' -- sh -c …`));
      execute(["mendcode", "run", "-m", prompt, "--", ...shell.command(script).cmd]);
    }
    perform("mendcode", "timeline");
    say("You start a notes.txt by hand, and then take the last turn back. Even the ignored .env returns.");
    writeFileSync(`${directory}/notes.txt`, "Translate the greeting.\n");
    perform("mendcode", "undo");
    perform("ls", "-A");
    say("See which prompt wrote each line.");
    perform("mendcode", "blame", "README.md");
    say("Commit just the turns' work. Your notes stay out of it.");
    perform("mendcode", "commit", "--each");
    perform("git", "status", "--short");
    perform("mendcode", "why", "HEAD");
    say("Try another path from turn 1, in a second checkout.");
    perform("mendcode", "fork", "1", "--worktree", "../fork");
    perform("ls", "../fork");

    const session = currentSessionId((await openWorkspace({ ...host, cwd: directory, env })).repository);
    const ref = `mendcode/sessions/${session}`;
    say("It is all plain git.");
    perform("git", "log", "--first-parent", "--oneline", ref);
    const commands = [
      `git log --first-parent -p ${ref} -- worktree`,
      `git show ${ref}:turn.json`,
      `git log --first-parent --oneline mendcode/journal/${session}`,
    ];
    say("Look around, then delete the folder when you are done:");
    // After `npm start`, the binary is not on PATH.
    const program = shellWords([findProgram("mendcode", host.env) ? "mendcode" : process.execPath]);
    ui.result({ directory, forkDirectory, session, commands }, () => [
      [`cd ${shellWords([directory])}`, `${program} ui`, `${program} browse`, ...commands].map((line) => `  ${line}`),
    ]);
  },
});
