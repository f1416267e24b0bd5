/** Every change goes through this dialog: the command's dry run or its refusal, then the user's yes, then its report. */
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Action } from "../../cli/web/action";
import type { SessionPlace } from "../base/route";
import { noteChanceOfChange, postAction } from "../base/server";
import { Store, useStore } from "../base/store";
import { ActionOptions, withFlags } from "./action-options";
import { Problem, Said } from "./basics";
import { Dialog } from "./dialog";
import { DiffFiles } from "./diff";

type Answer = Awaited<ReturnType<typeof postAction>>;

interface Intent {
  place: SessionPlace;
  action: Action;
  title: string;
  /** The word on the button that does it. */
  verb: string;
  /** `made` is the new session or commit. */
  onDone?(made: string | undefined): void;
}

const intent = new Store<Intent | undefined>(undefined);
/** By session: a commit that was written and not made, so that its message is there when the dialog opens again. */
const unmadeCommits = new Map<string, Action>();
const MERGE_HINT = "Choose above to have the conflicts marked, or to bring only the conversation.";
const TYPING_MS = 150;
const NO_OVERRULING = { merge: undefined, force: undefined, "keep-unknown": undefined };

export function ActionButton(
  props: Intent & { hotkey?: string; isMain?: boolean; disabled?: boolean; children: ComponentChildren },
): VNode {
  return (
    <button
      type="button"
      class={props.isMain ? "main" : undefined}
      aria-keyshortcuts={props.hotkey}
      disabled={props.disabled}
      onClick={() => intent.set(props)}
    >
      {props.children}
    </button>
  );
}

function Report({ lines }: { lines: readonly string[] }): VNode {
  return (
    <div class="report">
      {lines.map((line, at) => (
        <p key={at} class={line.startsWith(" ") ? "listed" : undefined}>
          <Said text={line} />
        </p>
      ))}
    </div>
  );
}

function Conflict({
  answer,
  action,
  onChange,
}: {
  answer: Answer & { state: "conflict" };
  action: Action;
  onChange(action: Action): void;
}): VNode {
  const { message, hint, gentler } = answer;
  const canOverrule = "flags" in action && action.name !== "merge";
  return (
    <Problem message={message} hint={canOverrule ? "" : action.name === "merge" ? MERGE_HINT : hint}>
      {canOverrule && (
        <div class="bar">
          {gentler && (
            <button type="button" onClick={() => onChange(withFlags(action, { [gentler]: true }))}>
              {gentler === "merge" ? "Keep my edits" : "Keep those changes"}
            </button>
          )}
          <button type="button" onClick={() => onChange(withFlags(action, { merge: undefined, force: true }))}>
            Overwrite them, after saving a copy
          </button>
        </div>
      )}
    </Problem>
  );
}

/** What the preview depends on. A commit's message and a label's text do not change it. */
function questionOf(action: Action): string {
  return action.name === "commit" || action.name === "label" ? action.name : JSON.stringify(action);
}

function ActionDialog({ place, action: first, title, verb, onDone }: Intent): VNode {
  const [action, setAction] = useState((first.name === "commit" && unmadeCommits.get(place.session)) || first);
  const [shown, setShown] = useState<{ question: string; answer: Answer; hasChanged?: boolean }>();
  const [attempt, setAttempt] = useState(0);
  const [isRunning, setRunning] = useState(false);
  const mainButton = useRef<HTMLButtonElement>(null);
  const question = questionOf(action);
  const answer = shown?.answer;
  const isLabel = action.name === "label";

  useEffect(() => {
    if (isLabel) return;
    let isWanted = true;
    const timer = setTimeout(
      async () => {
        const answer = await postAction({ ...place, action });
        if (!isWanted) return;
        setShown({ question, answer });
        if (answer.state === "failed") noteChanceOfChange();
      },
      shown ? TYPING_MS : 0,
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [question, attempt]);

  const isDone = answer?.state === "done";
  useEffect(() => {
    // The control that had the focus may be gone.
    if (isDone || document.activeElement === document.body) mainButton.current?.focus();
  }, [answer]);

  const isReady = !isRunning && (isLabel || (answer?.state === "preview" && shown?.question === question));
  const close = () => {
    if (action.name === "commit") unmadeCommits.set(place.session, isDone ? first : action);
    intent.set(undefined);
  };
  const submit = async (event: Event) => {
    event.preventDefault();
    if (isDone) return close();
    if (!isReady) return;
    setRunning(true);
    const result = await postAction({
      ...place,
      action,
      agreed: answer?.state === "preview" ? answer.digest : undefined,
    });
    setRunning(false);
    setShown({ question, answer: result, hasChanged: result.state === "preview" });
    noteChanceOfChange();
    if (result.state !== "done") return;
    onDone?.(result.made);
    if (isLabel) close();
  };

  return (
    <Dialog title={title} onClose={close} isLocked={isRunning}>
      <form
        onSubmit={submit}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
      >
        <div class="body">
          {!isDone && (
            <ActionOptions
              action={action}
              drafted={answer?.state === "preview" ? answer.message : undefined}
              leavesProtected={answer?.state === "preview" && Boolean(answer.leavesProtected)}
              // Another place for a fork has other conflicts, on which the user has not decided.
              onChange={(changed) => setAction(changed.name === "fork" ? withFlags(changed, NO_OVERRULING) : changed)}
            />
          )}
          <div aria-live="polite">
            {!answer && !isLabel && <p class="loading">Working out what would happen…</p>}
            {shown?.hasChanged && (
              <p class="warning">
                Something has changed meanwhile, so nothing was done. This is what would happen now.
              </p>
            )}
            {(answer?.state === "preview" || answer?.state === "done") && <Report lines={answer.lines} />}
          </div>
          {answer?.state === "preview" && <DiffFiles key={answer.diff.key} diff={answer.diff} />}
          {answer?.state === "conflict" && <Conflict answer={answer} action={action} onChange={setAction} />}
          {answer?.state === "failed" && (
            <Problem {...answer}>
              {!isLabel && (
                <button type="button" onClick={() => setAttempt(attempt + 1)}>
                  Try again
                </button>
              )}
            </Problem>
          )}
        </div>
        <div class="bar foot">
          <span class="soft">{isRunning ? "Working…" : !isDone && "Ctrl+Enter confirms, Esc cancels"}</span>
          <span class="gap" />
          {!isDone && (
            <button type="button" onClick={close} disabled={isRunning}>
              Cancel
            </button>
          )}
          <button ref={mainButton} type="submit" class="main" aria-disabled={!isDone && !isReady}>
            {isDone ? "Close" : verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function CurrentAction(): VNode | null {
  const current = useStore(intent);
  return current ? <ActionDialog {...current} /> : null;
}
