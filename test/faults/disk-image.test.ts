/** The fault tests skip what follows a state of the disk that they have seen, so no change may go unnoticed. */
import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox";
import { DiskImage } from "../support/system/disk-image";

const LISTING = "find . -mindepth 1 -printf '%p %y %m %l %Ts\\n' | sort; cat folder/file";

test.each([
  ["other bytes under the same time", "printf two > folder/file; touch -d @1000 folder/file"],
  ["a new time", "touch folder/file"],
  ["another old time", "touch -d @1 folder/file"],
  ["a file's permissions", "chmod 644 folder/file"],
  ["a folder's permissions", "chmod 755 folder"],
  ["another name", "mv folder/file folder/other"],
  ["a new empty file", ": > folder/file.lock"],
  ["a new empty folder", "mkdir folder/empty"],
  ["a missing folder", "rm -r folder"],
  ["another target of a link", "ln -sfn elsewhere link; touch -hd @1000 link"],
  ["a new folder beside the project", "mkdir ../beside"],
])("%s changes the fingerprint, and is undone by a restore", (_, change) => {
  using repo = new Sandbox();
  repo.sh(`mkdir -m 700 folder; printf one > folder/file; chmod 600 folder/file; ln -s folder link
    touch -hd @1000 folder/file folder link`);
  const listing = repo.sh(LISTING);
  const image = new DiskImage(repo.base, () => true, ["project"]);
  image.restore();
  const saved = image.state().fingerprint();

  repo.sh(change);
  expect(image.state().fingerprint()).not.toBe(saved);
  image.restore();
  expect([image.state().fingerprint(), repo.sh(LISTING)]).toEqual([saved, listing]);
});
