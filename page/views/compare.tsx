import type { VNode } from "preact";
import { showCost } from "../../cli/render/cost";
import { count, showDuration, showTokens } from "../../cli/terminal/text";
import type { ComparedView } from "../../cli/web/views/forks";
import { go, href, replace } from "../base/route";
import { useQuery } from "../base/server";
import { titleOr } from "../base/words";
import { ActionButton } from "../parts/action";
import { Badges, Counts, Empty, Loaded, Prose } from "../parts/basics";
import { Changes } from "../parts/diff";
import type { SessionProps } from "./session";

function Contender({ project, compared }: { project: string; compared: ComparedView }): VNode {
  const { session, title, state, turns, files, tokens, activeMs, parent, html } = compared;
  const place = { project, session };
  const name = titleOr(title, session);
  return (
    <section class="card contender" data-row={parent} tabIndex={-1} aria-label={name}>
      <div class="bar">
        <h3>
          <a href={href("session", place)}>{name}</a>
        </h3>
        <Badges of={[state !== "completed" && state]} />
      </div>
      <dl class="figures">
        <div>
          <dt>Turns</dt>
          <dd>{turns}</dd>
        </div>
        <div>
          <dt>Changes</dt>
          <dd>
            {count(files, "file")} <Counts {...compared} />
          </dd>
        </div>
        <div>
          <dt>Time</dt>
          <dd>{showDuration(activeMs)}</dd>
        </div>
        <div>
          <dt>Tokens</dt>
          <dd>
            {showTokens(tokens)} {showCost(compared)}
          </dd>
        </div>
      </dl>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which has to work from the keyboard */}
      <div class="answer" tabIndex={0}>
        {html ? <Prose html={html} /> : <p class="soft">It has given no answer.</p>}
      </div>
      {parent && (
        <ActionButton
          place={place}
          action={{ name: "merge", flags: {} }}
          title={`Merge ${name} into its parent`}
          verb="Merge"
          hotkey="m"
          isMain
          onDone={(target) => go("session", { project, session: target })}
        >
          Merge this one…
        </ActionButton>
      )}
    </section>
  );
}

function ForkDiff({ version, ...values }: { project: string; from?: string; to?: string; version: string }): VNode {
  return (
    <Loaded query={useQuery("forkDiff", values, { version })}>
      {(diff) => <Changes diff={diff} none="Their files are the same." />}
    </Loaded>
  );
}

export function Compare({ place, session, values }: SessionProps): VNode {
  const query = useQuery("compare", place, { version: session.version, live: true });
  if (query.error?.code === "not_found")
    return (
      <Empty title="There is no fork to compare.">
        Fork a turn, or give one prompt to several agents with <code>mendcode fanout</code>.
      </Empty>
    );
  return (
    <Loaded query={query}>
      {(all) => {
        const ends = { from: values.from ?? all[0]?.session, to: values.to ?? all[1]?.session };
        const choose = (end: "from" | "to", label: string) => (
          <label class="check">
            {label}
            <select
              value={ends[end]}
              onChange={(event) => replace("compare", { ...place, ...ends, [end]: event.currentTarget.value })}
            >
              {all.map((it) => (
                <option key={it.session} value={it.session}>
                  {titleOr(it.title, it.session)} ({it.session.slice(0, 6)})
                </option>
              ))}
            </select>
          </label>
        );
        return (
          <>
            <div class="bar">
              <h2>Since they parted</h2>
            </div>
            <div class="contenders">
              {all.map((it) => (
                <Contender key={it.session} project={place.project} compared={it} />
              ))}
            </div>
            <div class="bar">
              {choose("from", "Files from")}
              {choose("to", "to")}
            </div>
            <ForkDiff project={place.project} {...ends} version={all.map(({ version }) => version).join()} />
          </>
        );
      }}
    </Loaded>
  );
}
