import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../../cli/terminal/text";
import type { ReviewView } from "../../cli/web/views/review";
import { focusRow } from "../base/keys";
import { go, href, type SessionPlace } from "../base/route";
import { chancesOfChange, useQuery } from "../base/server";
import { savedStore, useStore } from "../base/store";
import { ActionButton } from "../parts/action";
import { Batched, Empty, Loaded } from "../parts/basics";
import { FileLines, FileTitle, LayoutSwitch } from "../parts/diff";
import type { SessionProps } from "./session";

interface Choice {
  verdict?: "keep" | "drop";
  comment?: string;
}

/** By hunk id. */
type Choices = Record<string, Choice | undefined>;

interface HunkProps {
  place: SessionPlace;
  review: ReviewView;
  at: number;
  choice: Choice;
  onChange(choice: Choice): void;
}

function Hunk({ place, review: { hunks, diff }, at, choice, onChange }: HunkProps): VNode {
  const file = diff.files[at];
  const verdictButton = (verdict: "keep" | "drop", name: string, key: string) => (
    <button
      type="button"
      class={verdict}
      aria-pressed={choice.verdict === verdict}
      aria-keyshortcuts={key}
      onClick={({ currentTarget, detail }) => {
        const isTakenBack = choice.verdict === verdict && detail > 0 && !choice.comment;
        onChange({ ...choice, verdict: isTakenBack ? undefined : verdict });
        // From the keyboard, a decision moves on to the next hunk.
        if (detail > 0) return;
        currentTarget.closest<HTMLElement>("[data-row]")?.focus({ preventScroll: true });
        focusRow(1);
      }}
    >
      {name}
    </button>
  );
  return (
    <section
      class={`card file hunk-card ${choice.verdict ?? ""}`}
      data-row
      tabIndex={-1}
      aria-label={`Hunk ${at + 1} of ${hunks.length}`}
    >
      <div class="bar head">
        {file && <FileTitle file={file} />}
        <span class="gap" />
        {verdictButton("keep", "Keep", "y")}
        {verdictButton("drop", "Drop", "x")}
      </div>
      <p class="links">
        {hunks[at]?.turns.slice(-3).map(({ number, preview }) => (
          <a key={number} class="title" href={href("session", { ...place, turn: number })}>
            Turn {number}: {preview}
          </a>
        ))}
      </p>
      <FileLines diff={diff} at={at} />
      <textarea
        rows={1}
        aria-label="Comment for the agent"
        aria-keyshortcuts="c"
        placeholder="Comment for the agent"
        value={choice.comment ?? ""}
        onInput={(event) => onChange({ verdict: choice.verdict ?? "keep", comment: event.currentTarget.value })}
      />
    </section>
  );
}

function CommitButton({ place, ...looks }: { place: SessionPlace; isMain: boolean; disabled: boolean }): VNode {
  return (
    <ActionButton
      place={place}
      action={{ name: "commit" }}
      title="Commit the turns' changes"
      verb="Commit"
      hotkey="m"
      {...looks}
      onDone={(revision) => go("commit", { ...place, revision })}
    >
      Commit…
    </ActionButton>
  );
}

function Hunks({ place, review }: { place: SessionPlace; review: ReviewView }): VNode {
  // What the user has decided and written outlasts a look at another view, and a reload.
  const store = useMemo(() => savedStore<Choices>(sessionStorage, `review ${place.project} ${place.session}`, {}), []);
  const choices = useStore(store);
  const { hunks, turns, kept, doubted } = review;
  const decisions = hunks.flatMap(({ id }) => {
    const { verdict, comment } = choices[id] ?? {};
    return verdict ? { id, verdict, comment } : [];
  });
  const hasDrops = decisions.some(({ verdict }) => verdict === "drop");
  const keepRest = () =>
    store.set({
      ...choices,
      ...Object.fromEntries(hunks.map(({ id }) => [id, { ...choices[id], verdict: choices[id]?.verdict ?? "keep" }])),
    });
  const listed = new Set(hunks.map(({ id }) => id));
  const stranded = Object.entries(choices).flatMap(([id, choice]) => (!listed.has(id) && choice?.comment) || []);
  return (
    <>
      <div class="bar sticky">
        <h2>{hunks.length > 0 ? `${decisions.length} of ${count(hunks.length, "hunk")} decided` : "Review"}</h2>
        <span class="soft">
          {turns.length > 0 && count(turns.length, "turn")}
          {kept > 0 && `, ${kept} kept earlier`}
        </span>
        <span class="gap" />
        {hunks.length > 0 && <LayoutSwitch />}
        {hunks.length > 0 && (
          <button type="button" aria-keyshortcuts="a" disabled={decisions.length === hunks.length} onClick={keepRest}>
            Keep the rest
          </button>
        )}
        {turns.length > 0 && (
          <ActionButton
            place={place}
            action={{ name: "review", decisions }}
            title="Finish the review"
            verb="Finish"
            hotkey="w"
            isMain
            disabled={hunks.length > 0 && decisions.length === 0}
            onDone={() => store.set({})}
          >
            Finish review…
          </ActionButton>
        )}
        <CommitButton place={place} isMain={turns.length === 0} disabled={hasDrops} />
      </div>
      {hasDrops && (
        <p class="soft">What you drop stays in the files until you finish the review. Then you can commit.</p>
      )}
      {doubted.length > 0 && (
        <p class="warning">Changes to {doubted.join(", ")} are not listed, since it is not known who made them.</p>
      )}
      {stranded.map((comment) => (
        <p key={comment} class="warning">
          A hunk has changed since you wrote this on it, so it will not be sent: {comment}
        </p>
      ))}
      {hunks.length === 0 && (
        <Empty
          title={turns.length > 0 ? "The new turns have left no change to review." : "Every turn has been reviewed."}
        >
          New turns show here as they end.
        </Empty>
      )}
      <Batched of={hunks}>
        {({ id }, at) => (
          <Hunk
            key={id}
            place={place}
            review={review}
            at={at}
            choice={choices[id] ?? {}}
            onChange={(choice) => store.set({ ...store.value, [id]: choice })}
          />
        )}
      </Batched>
    </>
  );
}

export function Review({ place, session }: SessionProps): VNode {
  const query = useQuery("review", place, { version: `${session.version} ${useStore(chancesOfChange)}` });
  return <Loaded query={query}>{(review) => <Hunks place={place} review={review} />}</Loaded>;
}
