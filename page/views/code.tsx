/** The way in from the code: the files that turns wrote, and the latest commits. */
import type { VNode } from "preact";
import { go, href, type Place, type Route } from "../base/route";
import { useQuery } from "../base/server";
import { Ago, Empty, Loaded, Path, useTitle } from "../parts/basics";
import { ProjectSelect } from "../parts/project-select";

function OpenField({ label, onOpen }: { label: string; onOpen(text: string): void }): VNode {
  return (
    <input
      type="text"
      aria-label={label}
      placeholder={label}
      onKeyDown={({ key, currentTarget: { value } }) => key === "Enter" && value.trim() && onOpen(value.trim())}
    />
  );
}

function Project(place: Place): VNode {
  return (
    <Loaded query={useQuery("code", place)}>
      {({ files, commits }) => (
        <div class="columns">
          <section>
            <div class="bar">
              <h2>Files that turns wrote</h2>
              <span class="gap" />
              <OpenField label="Open a path" onOpen={(path) => go("file", { ...place, path })} />
            </div>
            {files.length === 0 ? (
              <p class="note">No turn has written a file here.</p>
            ) : (
              <ul class="card list">
                {files.map(({ path }) => (
                  <li key={path}>
                    <a class="entry" data-row href={href("file", { ...place, path })}>
                      <Path path={path} />
                    </a>
                  </li>
                ))}
              </ul>
            )}
          </section>
          <section>
            <div class="bar">
              <h2>Latest commits</h2>
              <span class="gap" />
              <OpenField label="Open a commit or range" onOpen={(revision) => go("commit", { ...place, revision })} />
            </div>
            {commits.length === 0 ? (
              <p class="note">There is no commit.</p>
            ) : (
              <ul class="card list">
                {commits.map(({ id, at, message }) => (
                  <li key={id}>
                    <a class="entry bar" data-row href={href("commit", { ...place, revision: id })}>
                      <code>{id.slice(0, 7)}</code>
                      <span class="title grow">{message.split("\n", 1)[0]}</span>
                      <Ago at={at} />
                    </a>
                  </li>
                ))}
              </ul>
            )}
          </section>
        </div>
      )}
    </Loaded>
  );
}

export function Code({ project: named, session }: Route["values"]): VNode {
  useTitle("Code");
  return (
    <Loaded query={useQuery("projects", {})}>
      {([first]) => {
        const project = named ?? first?.project;
        return (
          <>
            <div class="bar">
              <h1>Code</h1>
              <span class="gap" />
              {project && <ProjectSelect value={project} onChange={(project) => go("code", { project })} />}
            </div>
            {project ? (
              <Project project={project} session={session} />
            ) : (
              <Empty title="No project has been recorded yet." />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
