import type { VNode } from "preact";
import { count } from "../../cli/terminal/text";
import type { WhyTurn } from "../../core/query/why";
import { href, type Route } from "../base/route";
import { useQuery } from "../base/server";
import { folderName, titleOr } from "../base/words";
import { Ago, Loaded, useTitle } from "../parts/basics";
import { Changes } from "../parts/diff";

function Share({
  project,
  share,
  onlyReformatted,
}: {
  project: string;
  share: WhyTurn;
  onlyReformatted?: boolean;
}): VNode {
  const { session, title, turn, preview, agent, at, lines, removed } = share;
  return (
    <li>
      <a class="entry" data-row href={href("session", { project, session, turn })}>
        <b class="title">{preview}</b>
        <span class="facts">
          <span>
            turn {turn} of {titleOr(title, session)}
          </span>
          <span>{agent}</span>
          {onlyReformatted ? (
            <span>only reformatted</span>
          ) : (
            <span>
              wrote {count(lines, "line")}
              {removed > 0 && `, removed ${removed}`}
            </span>
          )}
          <Ago at={at} />
        </span>
      </a>
    </li>
  );
}

export function Commit({ project = "", session, revision = "" }: Route["values"]): VNode {
  useTitle(`Commit ${revision.slice(0, 12)}`);
  return (
    <Loaded query={useQuery("commit", { project, session, revision })}>
      {({ id, at, message, turns, reformattedBy = [], unattributed, diff }) => {
        const [subject, ...body] = revision.includes("..") ? [revision] : message.trim().split("\n");
        return (
          <>
            <div class="bar">
              <h1>{subject}</h1>
            </div>
            <p class="facts">
              <a href={href("code", { project, session })}>{folderName(project)}</a>
              <code>{id.slice(0, 12)}</code>
              <Ago at={at} />
            </p>
            {body.length > 0 && <p class="said">{body.join("\n").trim()}</p>}
            <h2 class="group">The turns behind it</h2>
            {turns.length + reformattedBy.length > 0 && (
              <ul class="card list">
                {turns.map((share) => (
                  <Share key={share.turnId} project={project} share={share} />
                ))}
                {reformattedBy.map((share) => (
                  <Share key={share.turnId} project={project} share={share} onlyReformatted />
                ))}
              </ul>
            )}
            {turns.length === 0 && <p class="note">No recorded turn made its changes.</p>}
            {turns.length > 0 && unattributed > 0 && (
              <p class="note">No recorded turn wrote the other {count(unattributed, "line")}.</p>
            )}
            <Changes
              diff={diff}
              none="It changes no file."
              linksOf={({ path, notes }) =>
                !notes.includes("deleted") && (
                  <a href={href("file", { project, session, path })}>Prompt behind each line</a>
                )
              }
            />
          </>
        );
      }}
    </Loaded>
  );
}
