import { afterAll, expect, test } from "bun:test";
import { CommitRewriter } from "../../../core/store/commit-rewriter";
import { writeCommit } from "../../../git/objects/commit";
import { writeTree } from "../../../git/objects/tree";
import { open } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";

const repo = sandbox({ "a.txt": "one\n" });
afterAll(() => repo[Symbol.dispose]());
const { objects } = open(repo);
const commit = (message: string, ...parents: string[]) =>
  writeCommit(objects, { tree: writeTree(objects, []), parents, at: 0, message });

const root = commit("root");
const left = commit("left", root);
const merge = commit("merge", left, commit("right", root));

test("each commit is rewritten once, on its rewritten parents", () => {
  let calls = 0;
  const rewriter = new CommitRewriter(objects, (_, { message }, parents) => {
    calls++;
    return `${message.trim()}(${parents.join()})`;
  });
  expect(rewriter.rewrite(merge)).toBe("merge(left(root()),right(root()))");
  expect(rewriter.rewrite(left)).toBe("left(root())");
  expect(calls).toBe(4);
});

test("what built on a substituted commit builds on its replacement", () => {
  const rewriter = new CommitRewriter(objects, (_, { message }, parents) => `${message.trim()}(${parents.join()})`);
  rewriter.substitute(left, "other");
  expect(rewriter.rewrite(merge)).toBe("merge(other,right(root()))");
});
