/** Installs the pinned agents into `.agents/`, unless that very set is there already. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { INSTALL_FOLDER, PROGRAMS } from "./programs";

const programs = Object.values(PROGRAMS);
const manifest = JSON.stringify({
  private: true,
  dependencies: Object.fromEntries(programs.map(({ name, version }) => [name, version])),
  // An agent's install script puts its native binary in place.
  allowScripts: Object.fromEntries(programs.map(({ name, version }) => [`${name}@${version}`, true])),
});
// Written last, so that an install that was cut short is done again.
const stamp = `${INSTALL_FOLDER}/node_modules/.installed`;

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== manifest) {
  mkdirSync(INSTALL_FOLDER, { recursive: true });
  rmSync(stamp, { force: true });
  writeFileSync(`${INSTALL_FOLDER}/package.json`, manifest);
  const npm = ["npm", "install", "--prefix", INSTALL_FOLDER, "--no-audit", "--no-fund", "--no-package-lock"];
  if (!Bun.spawnSync(npm, { stdout: "inherit", stderr: "inherit" }).success) process.exit(1);
  writeFileSync(stamp, manifest);
}
