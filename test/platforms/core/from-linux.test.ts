/** Histories that `wine.test.ts` has recorded on Linux. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { UNUSABLE_PATHS } from "../unusable-paths";
import { Project } from "./project";

const FROM_LINUX = process.env.MENDCODE_FROM_LINUX;

test.skipIf(!FROM_LINUX).each(UNUSABLE_PATHS)("an undo that would write %s is refused, and changes nothing", (path) => {
  using user = new Project();
  const folder = `${FROM_LINUX}/${UNUSABLE_PATHS.indexOf(path)}`;
  const { message } = user.refusal("-C", `${folder}/project`, "undo", "--force");
  expect(message).toStartWith(`${JSON.stringify(path)} cannot be written here: Windows`);
  expect(readdirSync(folder)).toEqual(["project"]);
  expect(readdirSync(`${folder}/project`).sort()).toEqual(
    [".git", ".gitignore", "kept.txt", "secrets.json", ...(path.startsWith("d/") ? ["d"] : [])].sort(),
  );
  const texts = ["kept.txt", "secrets.json"].map((name) => readFileSync(`${folder}/project/${name}`, "utf8"));
  expect(texts).toEqual(["two\n", "mine\n"]);
});
