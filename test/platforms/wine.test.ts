/** The core suite under Wine, with the real `claude.exe`. `.ci/wine` fetches Wine. It needs root. */
import { afterAll, beforeAll, describe, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { Sandbox, sandbox } from "../support/sandbox";
import { lacks } from "../support/system/tools";
import { expectToPass, PROJECT } from "./core-suite";
import { installBunForWindows, installClaude } from "./programs";
import { UNUSABLE_PATHS } from "./unusable-paths";

const WINE = `${PROJECT}/.wine/root`;
const BINARY = `${PROJECT}/dist/platforms/mendcode-windows-x64.exe`;

/**
 * Wine gets its own root folder, with the project read-only in it, a scratch home and only loopback. The namespaces end
 * with the command, and so does every mount and process of Wine's.
 */
const IN_WINE = `root=$1 project=$2 home=$3; shift 3
  ip link set lo up
  mkdir -p "$root/project"
  mount -t proc proc "$root/proc"
  mount --rbind /dev "$root/dev"
  mount -t tmpfs tmpfs "$root/tmp"
  mount --bind "$home" "$root/home"
  mount --bind -o ro "$project" "$root/project"
  exec chroot "$root" /bin/dash -ec '
    export HOME=/home PATH=/usr/lib/wine LANG=C.UTF-8 WINELOADER=/usr/lib/wine/wine64
    export WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=
    cd /project
    wine64 wineboot --init >/dev/null 2>&1
    wine64 "$@"' wine "$@"`;

const inWine = (path: string) => `Z:/project${path.slice(PROJECT.length)}`.replaceAll("/", "\\");

/** For each path, a project whose last turn, recorded on Linux, has deleted a file there. */
function recordOnLinux(folder: string): void {
  for (const [at, path] of UNUSABLE_PATHS.entries()) {
    using repo = sandbox({ "kept.txt": "one\n", ".gitignore": "secrets.json\n", [path]: "from Linux\n" });
    repo.turn("Delete", { [path]: null, "kept.txt": "two\n" });
    repo.write({ "secrets.json": "mine\n" });
    repo.ok(["sh", "-ec", 'mkdir -p "$0"; cp -R . "$0/project"', `${folder}/${at}`]);
  }
}

describe.skipIf(process.platform !== "linux" || lacks("Wine", existsSync(WINE) && process.getuid() === 0))(
  "under Wine",
  () => {
    let site: Sandbox;
    beforeAll(() => {
      site = new Sandbox();
    });
    afterAll(() => site[Symbol.dispose]());

    test("the core suite passes", async () => {
      site.ok([process.execPath, "build.ts", "--platform", "windows-x64", BINARY], { cwd: PROJECT, env: process.env });
      recordOnLinux(`${site.home}/from-linux`);
      const env = {
        PATH: process.env.PATH,
        MENDCODE_BINARY: inWine(BINARY),
        MENDCODE_CLAUDE: inWine(installClaude("win32-x64")),
        MENDCODE_FROM_LINUX: "Z:\\home\\from-linux",
      };
      const files = readdirSync(`${import.meta.dir}/core`).filter(
        (name) => name.endsWith(".test.ts") && name !== "with-git.test.ts",
      );
      const bunTest = [inWine(installBunForWindows()), "test", "--timeout", "180000"];
      const suite = [...bunTest, ...files.map((name) => `./test/platforms/core/${name}`)];
      const apart = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child"];
      const argv = [...apart, "sh", "-ec", IN_WINE, "sh", WINE, PROJECT, site.home, ...suite];
      await expectToPass(
        Bun.spawn(argv, { env, stdio: ["ignore", "pipe", "pipe"], timeout: 840_000, killSignal: "SIGKILL" }),
      );
    }, 900_000);
  },
);
