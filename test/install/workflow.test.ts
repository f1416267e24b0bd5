import { expect, test } from "bun:test";
import { resolve } from "node:path";
import { parse } from "yaml";
import { PLATFORMS, releaseName } from "../../release/platforms";
import { Sandbox } from "../support/sandbox";
import { lacks, PATH_WITH_TOOLS } from "../support/system/tools";

const WORKFLOW = resolve(import.meta.dir, "../../.github/workflows/platforms.yml");

test.skipIf(lacks("actionlint"))("actionlint accepts the workflow", () => {
  using site = new Sandbox();
  const result = site.exec(["actionlint", WORKFLOW], { env: { PATH: PATH_WITH_TOOLS } });
  expect(result).toEqual({ exitCode: 0, stdout: "", stderr: "" });
});

test("the workflow builds every platform, under the name that the release looks for", async () => {
  const { include } = parse(await Bun.file(WORKFLOW).text()).jobs.build.strategy.matrix;
  const built = include.map(({ platform, suffix = "" }) => `mendcode-${platform}${suffix}`);
  expect(built).toEqual(PLATFORMS.map(releaseName));
});
