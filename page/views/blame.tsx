/** A file as it is on disk, with the prompt behind each line. */
import type { VNode } from "preact";
import type { BlameView } from "../../cli/web/views/code";
import { href, type Route } from "../base/route";
import { useQuery } from "../base/server";
import { folderName, shownPath } from "../base/words";
import { Ago, Empty, Loaded, Path, useTitle } from "../parts/basics";
import { Code, LineNumber, Pages, type Rows } from "../parts/rows";

/** A page of rows may begin inside a run, which then names its author again. */
function drawRuns(rows: Rows, runs: BlameView["runs"], project: string): VNode[] {
  const lines = rows.flatMap((row) => (row.kind === "same" ? row.line : []));
  const byRun = Map.groupBy(lines, ({ number }) => runs.findLast(({ line }) => line <= number));
  return Array.from(byRun, ([run, own]) => {
    const author = run?.author;
    return (
      <div key={run?.line} class="run">
        {author ? (
          <a
            class="author"
            data-row
            href={href("session", { project, session: author.session, turn: author.turn })}
            title={author.preview}
          >
            <span class="title">{author.preview}</span>
            <span class="facts">
              <span>turn {author.turn}</span>
              <span>{author.agent}</span>
              <Ago at={author.at} />
            </span>
          </a>
        ) : (
          <span class="author soft">No live turn</span>
        )}
        <div>
          {own.map((line) => (
            <div key={line.number} class="line single">
              <LineNumber of={line.number} />
              <Code line={line} kind="same" />
            </div>
          ))}
        </div>
      </div>
    );
  });
}

export function Blame({ project = "", session, path = "" }: Route["values"]): VNode {
  useTitle(shownPath(path));
  return (
    <>
      <div class="bar">
        <h1>
          <Path path={path} />
        </h1>
      </div>
      <p class="facts">
        <a href={href("code", { project, session })}>{folderName(project)}</a>
        <span>as it is on disk, with the prompt behind each line</span>
        {session && <a href={href("history", { project, session, path })}>Through the turns</a>}
      </p>
      <Loaded query={useQuery("blame", { project, session, path })}>
        {({ diff, runs }) =>
          runs.length === 0 ? (
            <Empty title="This file is empty." />
          ) : (
            <div class="card file">
              <Pages key={diff.key} diff={diff.key} file={0} draw={(rows) => drawRuns(rows, runs, project)} isAtOnce />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
