/** Small parts that every view uses. */
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { showDuration, showTime } from "../../cli/terminal/text";
import type { Presence } from "../../core/model/presence";
import type { Query } from "../base/server";
import { ago, shownPath } from "../base/words";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · mendcode`;
  }, [title]);
}

function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function Ago({ at }: { at: number }): VNode {
  return <time title={showTime(at)}>{ago(at, useNow(30_000))}</time>;
}

function Since({ at }: { at: number }): VNode {
  return <span class="soft"> {showDuration(Math.max(0, useNow(1000) - at))}</span>;
}

const WAITS = { permission: "permission", answer: "an answer", plan: "a plan's approval" };

export function State({ state, tool, waitingFor }: Presence): VNode {
  const since = waitingFor?.since ?? tool?.since;
  const what = waitingFor
    ? `waits for ${WAITS[waitingFor.kind]}${waitingFor.mayBeAnswered ? " (unless given)" : ""}`
    : state;
  const detail = waitingFor ? [waitingFor.tool, waitingFor.subject].filter(Boolean).join(" ") : tool?.name;
  return (
    <span class={`state ${state}`}>
      {what}
      {detail && <code>{detail}</code>}
      {since !== undefined && <Since at={since} />}
    </span>
  );
}

export function Badges({ of }: { of: readonly (string | false | null | undefined)[] }): VNode {
  return (
    <>
      {of.map(
        (text) =>
          text && (
            <span key={text} class="badge" data-word={text}>
              {text}
            </span>
          ),
      )}
    </>
  );
}

export function Counts({ additions = 0, deletions = 0 }: { additions?: number; deletions?: number }): VNode {
  return (
    <span class="counts">
      <span class="plus">+{additions}</span> <span class="minus">−{deletions}</span>
    </span>
  );
}

export function Path({ path }: { path: string }): VNode {
  const cut = path.lastIndexOf("/") + 1;
  return (
    <span class="path">
      {shownPath(path.slice(0, cut))}
      <b>{shownPath(path.slice(cut))}</b>
    </span>
  );
}

/** A message of mendcode's, in which backticks mark a command. */
export function Said({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

/** Markdown that the server has rendered. It has escaped all recorded text, and the policy runs no inline script. */
export function Prose({ html, isPlain }: { html: string; isPlain?: boolean }): VNode {
  return <div class={isPlain ? "prose plain" : "prose"} dangerouslySetInnerHTML={{ __html: html }} />;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p class="lead">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({
  message,
  hint,
  children,
}: {
  message: string;
  hint: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="problem" role="alert">
      <p class="lead">
        <Said text={message} />
      </p>
      <p>
        <Said text={hint} />
      </p>
      {children}
    </div>
  );
}

export function Unreadable({ names }: { names: readonly string[] }): VNode | null {
  if (names.length === 0) return null;
  return (
    <p class="warning">
      Could not be read: {names.join(", ")}. <code>mendcode doctor</code> says why.
    </p>
  );
}

/** Shows a query's answer, or that it is on its way, or why there is none. */
export function Loaded<T>({ query, children }: { query: Query<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error, isStale, retry } = query;
  if (error)
    return (
      <Problem {...error}>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </Problem>
    );
  if (data === undefined)
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    );
  return (
    <div class="loaded" aria-busy={isStale}>
      {children(data)}
    </div>
  );
}

/** A button that presses itself when it comes near the window. Give it a new `key` for each time. */
export function WhenNear({ onNear, children }: { onNear(): void; children: ComponentChildren }): VNode {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && button.current?.click(),
      { rootMargin: "400px" },
    );
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return (
    <button ref={button} type="button" class="more" onClick={onNear}>
      {children}
    </button>
  );
}

const BATCH = 30;

/** A long list is drawn as it scrolls into sight. */
export function Batched<T>({
  of,
  size = BATCH,
  children,
}: {
  of: readonly T[];
  size?: number;
  children(it: T, at: number): VNode;
}): VNode {
  const [shown, setShown] = useState(size);
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && (
        <WhenNear key={shown} onNear={() => setShown(shown + size)}>
          Show more of the remaining {of.length - shown}
        </WhenNear>
      )}
    </>
  );
}

/** Its content is made only once it is open. */
export function Fold(props: {
  class: string;
  summary: ComponentChildren;
  isOpen?: boolean;
  children(): ComponentChildren;
}): VNode {
  const [isOpen, setOpen] = useState(props.isOpen ?? false);
  return (
    <details class={props.class} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && props.children()}
    </details>
  );
}
