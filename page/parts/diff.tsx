import type { ComponentChildren, VNode } from "preact";
import { count } from "../../cli/terminal/text";
import type { Diff, DiffFile } from "../../cli/web/diff-shelf";
import { diffLayout } from "../base/settings";
import { useStore } from "../base/store";
import { shownPath } from "../base/words";
import { Badges, Batched, Counts, Fold, Path } from "./basics";
import { drawSplit, drawUnified, Pages } from "./rows";

export function LayoutSwitch(): VNode {
  const isSplit = useStore(diffLayout) === "split";
  return (
    <label class="check">
      <input
        type="checkbox"
        aria-keyshortcuts="v"
        checked={isSplit}
        onChange={() => diffLayout.set(isSplit ? "unified" : "split")}
      />
      Side by side
    </label>
  );
}

export function FileTitle({ file }: { file: DiffFile }): VNode {
  const { path, renamedFrom, notes, content, additions, deletions } = file;
  return (
    <>
      <Path path={path} />
      <Badges
        of={[
          renamedFrom !== undefined && `renamed from ${shownPath(renamedFrom)}`,
          ...notes,
          content === "generated" && content,
        ]}
      />
      {additions + deletions > 0 && <Counts {...file} />}
    </>
  );
}

export function FileLines({ diff, at }: { diff: Diff; at: number }): VNode {
  const layout = useStore(diffLayout);
  const file = diff.files[at];
  if (file?.content === "protected")
    return <p class="note">This is an ignored, excluded or credential file, so its content is not shown.</p>;
  if (!file || file.content === "none") return <p class="note">There are no changed lines to show.</p>;
  // An added or deleted file has only one side.
  const isSplit = layout === "split" && !file.notes.some((note) => /^(?:added|deleted|new file)/.test(note));
  return <Pages diff={diff.key} file={at} draw={isSplit ? drawSplit : drawUnified} isAtOnce={at === 0} />;
}

interface FilesProps {
  diff: Diff;
  /** What goes under a file's name. */
  linksOf?(file: DiffFile): ComponentChildren;
}

export function DiffFiles({ diff, linksOf }: FilesProps): VNode {
  return (
    <Batched of={diff.files}>
      {(file, at) => (
        <Fold
          key={`${at} ${file.path}`}
          class="card file"
          isOpen={file.content !== "generated"}
          summary={<FileTitle file={file} />}
        >
          {() => (
            <>
              {linksOf && file.content !== "protected" && <p class="links">{linksOf(file)}</p>}
              <FileLines diff={diff} at={at} />
            </>
          )}
        </Fold>
      )}
    </Batched>
  );
}

export function Changes({ diff, linksOf, none }: FilesProps & { none: string }): VNode {
  const sum = (field: "additions" | "deletions") => diff.files.reduce((total, file) => total + file[field], 0);
  if (diff.files.length === 0) return <p class="note">{none}</p>;
  return (
    <section class="changes">
      <div class="bar">
        <h2>{count(diff.files.length, "file")} changed</h2>
        <Counts additions={sum("additions")} deletions={sum("deletions")} />
        <span class="gap" />
        <LayoutSwitch />
      </div>
      <DiffFiles diff={diff} linksOf={linksOf} />
    </section>
  );
}
