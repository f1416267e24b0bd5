/** One file's lines, fetched a page at a time as they scroll into sight. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Row, ShownLine } from "../../cli/web/diff-rows";
import { useQuery } from "../base/server";
import { Problem, WhenNear } from "./basics";

export type Rows = Row<ShownLine>[];

export function Code({ line, kind }: { line?: ShownLine; kind: "same" | "added" | "removed" }): VNode {
  if (!line) return <span class="code absent" />;
  const Tag = ({ same: "span", added: "ins", removed: "del" } as const)[kind];
  return (
    <Tag class={`code ${kind}`}>
      {line.pieces.map(({ text, syntax, isChanged }, at) => {
        if (isChanged)
          return (
            <mark key={at} class={syntax}>
              {text}
            </mark>
          );
        return syntax ? (
          <span key={at} class={syntax}>
            {text}
          </span>
        ) : (
          text
        );
      })}
      {line.cut && <i class="remark">{line.cut} more characters</i>}
      {line.hasReturn && <i class="remark">CRLF</i>}
      {line.isUnended && <i class="remark">no newline at the end</i>}
    </Tag>
  );
}

/** Drawn by the style sheet, so that copying gives only the code. */
export function LineNumber({ of, kind }: { of?: number; kind?: string }): VNode {
  return <span class={`number ${kind ?? ""}`} data-number={of} />;
}

function unifiedLine(kind: "same" | "added" | "removed", line: ShownLine, older?: number, newer?: number): VNode {
  return (
    <div key={`${older} ${newer}`} class="line unified">
      <LineNumber of={older} kind={kind} />
      <LineNumber of={newer} kind={kind} />
      <Code line={line} kind={kind} />
    </div>
  );
}

function hunkLine(text: string): VNode {
  return (
    <div key={text} class="hunk">
      {text}
    </div>
  );
}

export function drawUnified(rows: Rows): VNode[] {
  const lines: VNode[] = [];
  let added: VNode[] = [];
  for (const row of rows) {
    if (row.kind === "change") {
      if (row.removed) lines.push(unifiedLine("removed", row.removed, row.removed.number));
      if (row.added) added.push(unifiedLine("added", row.added, undefined, row.added.number));
      continue;
    }
    lines.push(
      ...added,
      row.kind === "hunk" ? hunkLine(row.text) : unifiedLine("same", row.line, row.older, row.line.number),
    );
    added = [];
  }
  return [...lines, ...added];
}

export function drawSplit(rows: Rows): VNode[] {
  return rows.map((row) => {
    if (row.kind === "hunk") return hunkLine(row.text);
    const isSame = row.kind === "same";
    const [left, right] = isSame ? [{ ...row.line, number: row.older }, row.line] : [row.removed, row.added];
    const [leftKind, rightKind] = isSame ? (["same", "same"] as const) : (["removed", "added"] as const);
    return (
      <div key={`${left?.number} ${right?.number}`} class="line split">
        <LineNumber of={left?.number} kind={left && leftKind} />
        <Code line={left} kind={leftKind} />
        <LineNumber of={right?.number} kind={right && rightKind} />
        <Code line={right} kind={rightKind} />
      </div>
    );
  });
}

interface PagesProps {
  /** The diff's key, and the file's position in it. */
  diff: string;
  file: number;
  draw(rows: Rows): ComponentChildren;
}

function Page({ diff, file, draw, page, isEager }: PagesProps & { page: number; isEager: boolean }): VNode {
  const { data, error } = useQuery("rows", { key: diff, file, page });
  const [next, setNext] = useState<"unasked" | "one" | "all">("unasked");
  if (error) return <Problem {...error} />;
  if (!data) return <p class="loading pending">Loading…</p>;
  const isAll = isEager || next === "all";
  return (
    <>
      <div class="page">{draw(data.rows)}</div>
      {data.more &&
        (isAll || next === "one" ? (
          <Page diff={diff} file={file} draw={draw} page={page + 1} isEager={isAll} />
        ) : (
          <div class="further">
            <WhenNear onNear={() => setNext("one")}>Show more lines</WhenNear>
            <button type="button" class="more" onClick={() => setNext("all")}>
              Show all
            </button>
          </div>
        ))}
    </>
  );
}

export function Pages({ isAtOnce = false, ...props }: PagesProps & { isAtOnce?: boolean }): VNode {
  const [isNear, setNear] = useState(isAtOnce);
  return (
    <div class="lines">
      {isNear ? (
        <Page {...props} page={0} isEager={false} />
      ) : (
        <div class="pending">
          <WhenNear onNear={() => setNear(true)}>Show the lines</WhenNear>
        </div>
      )}
    </div>
  );
}
