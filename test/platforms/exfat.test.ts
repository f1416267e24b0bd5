import { describe, expect, test } from "bun:test";
import { sandbox } from "../support/sandbox";
import { mountDisk } from "./disks";

const disk = mountDisk("exFAT");

describe.skipIf(!disk)("on exFAT", () => {
  test("a file is followed through a rename, which leaves its folder's times alone", async () => {
    using repo = sandbox({ "d/a": "work\n", "e/other": "other\n" }, disk);
    // Until then, times in whole seconds are too new to be trusted anyway.
    await Bun.sleep(2200);
    repo.turn("Settle", "true");
    repo.turn("Move", "mv d/a d/b; mv e/other d/c");
    repo.turn("Edit", "echo more >> d/b");
    repo.turn("Delete", "rm d/b d/c");
    repo.json("undo");
    expect([repo.read("d/b"), repo.read("d/c")]).toEqual(["work\nmore\n", "other\n"]);
  });

  test("changes of one size within one second are told apart", () => {
    using repo = sandbox({ a: "0\n" }, disk);
    for (const number of [1, 2, 3]) repo.turn("Count", `echo ${number} > a`);
    expect([2, 1, 0].map(() => repo.json("undo") && repo.read("a"))).toEqual(["2\n", "1\n", "0\n"]);
  });
});
