import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ProjectHit } from "../../core/query/search";
import { href, type Route, replace } from "../base/route";
import { useQuery } from "../base/server";
import { folderName, shownPath, titleOr } from "../base/words";
import { Ago, Badges, Empty, Loaded, Unreadable, useTitle } from "../parts/basics";
import { ProjectSelect } from "../parts/project-select";

const PAGE = 30;

function marked({ snippet, highlights }: ProjectHit): ComponentChildren[] {
  const piece = (from?: number, to?: number) => shownPath(snippet.slice(from, to));
  const pieces = highlights.flatMap(([start, end], at) => [
    piece(highlights[at - 1]?.[1], start),
    <mark key={start}>{piece(start, end)}</mark>,
  ]);
  return [...pieces, piece(highlights.at(-1)?.[1])];
}

function Hit({ hit }: { hit: ProjectHit }): VNode {
  const { project = "", session, title, turn, preview, agent, at, field, reverted } = hit;
  return (
    <li>
      <a class="entry" data-row href={href("session", { project, session, turn })}>
        <span class="bar">
          <b class="title">{preview}</b>
          <Badges of={[reverted && "undone"]} />
        </span>
        <span class="snippet">
          <span class="badge">{field}</span>{" "}
          {hit.snippet ? (
            marked(hit)
          ) : (
            <span class="soft">Not shown, since the turn read or wrote a protected file.</span>
          )}
        </span>
        <span class="facts">
          <span>{folderName(project)}</span>
          <span>
            turn {turn} of {titleOr(title, session)}
          </span>
          <span>{agent}</span>
          <Ago at={at} />
        </span>
      </a>
    </li>
  );
}

function Results(values: Route["values"]): VNode {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loaded query={useQuery("search", { ...values, limit })}>
      {({ hits, more, byWords, didYouMean, onlyUndone, unreadable }) => (
        <>
          <Unreadable names={unreadable} />
          {hits.length === 0 ? (
            <Empty title="No turn matches.">
              {didYouMean && (
                <>
                  Did you mean{" "}
                  <a href={href("search", { ...values, q: didYouMean.join(" ") })}>{didYouMean.join(" ")}</a>?{" "}
                </>
              )}
              {onlyUndone && <a href={href("search", { ...values, undone: 1 })}>An undone turn does.</a>}
            </Empty>
          ) : (
            <>
              {byWords && <p class="soft">These words were looked for one by one, not as a phrase.</p>}
              <ul class="card list">
                {hits.map((hit) => (
                  <Hit key={`${hit.project} ${hit.session} ${hit.turn}`} hit={hit} />
                ))}
              </ul>
            </>
          )}
          {more && (
            <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
              Show more
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

export function Search({ q, project, undone }: Route["values"]): VNode {
  useTitle(q ? `Search: ${q}` : "Search");
  return (
    <div class="narrow">
      <div class="bar">
        <h1 class="title">{q ? `Search: ${q}` : "Search"}</h1>
        <span class="gap" />
        <ProjectSelect value={project} all onChange={(project) => replace("search", { q, project, undone })} />
        <label class="check">
          <input
            type="checkbox"
            checked={Boolean(undone)}
            onChange={() => replace("search", { q, project, undone: undone ? undefined : 1 })}
          />
          Undone turns too
        </label>
      </div>
      {q?.trim() ? (
        <Results q={q} project={project} undone={undone} />
      ) : (
        <Empty title="Type a word, a file's name or a question into the box above." />
      )}
    </div>
  );
}
