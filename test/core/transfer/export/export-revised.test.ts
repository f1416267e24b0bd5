import { expect, test } from "bun:test";
import { sandbox } from "../../../support/sandbox";
import { call, exported, reply, talk } from "../../../support/scenarios/export";

test("an export after `edit` has the revised text, and not what it replaced or deleted", () => {
  using repo = sandbox({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  talk(repo, "Use the walrus API", [call("Bash", { command: "ls" }, "noisy output"), reply("It is a teapot.")]);
  expect(exported(repo, "json")).toMatch(/walrus.*noisy output.*teapot/s);
  repo.json("edit", "1", "1", "--text", "Use the heron API");
  repo.json("edit", "1", "2.2", "--text", "It is a kettle.");
  repo.json("edit", "1", "2.1", "--delete");
  for (const format of ["json", "markdown", "html"]) {
    const text = exported(repo, format);
    expect(text).toMatch(/Use the heron API.*It is a kettle\./s);
    expect(text).not.toMatch(/walrus|noisy output|teapot/);
  }
});
