/** The choices that an action's dialog offers above its preview. */
import type { VNode } from "preact";
import type { Action } from "../../cli/web/action";

type Flags = Record<string, true | undefined>;

export function withFlags(action: Action, flags: Flags): Action {
  return "flags" in action ? ({ ...action, flags: { ...action.flags, ...flags } } as Action) : action;
}

interface Props {
  action: Action;
  /** A commit's message, until the user changes it. */
  drafted?: string;
  leavesProtected: boolean;
  onChange(action: Action): void;
}

function Flag({ action, onChange, flag, label }: Props & { flag: string; label: string }): VNode {
  const isOn = "flags" in action && Boolean((action.flags as Flags)[flag]);
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={isOn}
        onChange={() => onChange(withFlags(action, { [flag]: isOn ? undefined : true }))}
      />
      {label}
    </label>
  );
}

/** Flags of which one at most may be given. The choice with no flag is the default. */
function OneOf({
  action,
  onChange,
  legend,
  choices,
}: Props & { legend: string; choices: [flag: string, label: string][] }): VNode {
  const flags: Flags = "flags" in action ? action.flags : {};
  const chosen = choices.find(([flag]) => flags[flag])?.[0] ?? "";
  const choose = (wanted: string) =>
    onChange(
      withFlags(
        action,
        Object.fromEntries(choices.filter(([flag]) => flag).map(([flag]) => [flag, flag === wanted || undefined])),
      ),
    );
  return (
    <fieldset>
      <legend>{legend}</legend>
      {choices.map(([flag, label]) => (
        <label key={flag} class="check">
          <input type="radio" name={legend} checked={flag === chosen} onChange={() => choose(flag)} />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

function TextField({
  label,
  value = "",
  onInput,
}: {
  label: string;
  value?: string;
  onInput(text: string): void;
}): VNode {
  return (
    <label class="field">
      {label}
      <input type="text" value={value} onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}

export function ActionOptions(props: Props): VNode | null {
  const { action, drafted, leavesProtected, onChange } = props;
  switch (action.name) {
    case "undo":
    case "redo":
      return leavesProtected || action.flags.ignored ? (
        <Flag {...props} flag="ignored" label="Also overwrite the protected files, after saving a copy" />
      ) : null;
    case "fork":
      return (
        <>
          <TextField
            label="Title (optional)"
            value={action.title}
            onInput={(title) => onChange({ ...action, title })}
          />
          <OneOf
            {...props}
            legend="Where"
            choices={[
              ["worktree", "In a new worktree, leaving this one as it is"],
              ["", `Here, with the files as turn ${action.turn} left them`],
              ["keep-files", "Here, keeping the files"],
            ]}
          />
        </>
      );
    case "merge":
      return (
        <OneOf
          {...props}
          legend="Bring"
          choices={[
            ["", "Files and conversation"],
            ["context-only", "The conversation only"],
            ["markers", "Both, and mark any conflicts in the files"],
          ]}
        />
      );
    case "label":
      return (
        <TextField
          label="Label (no text removes it)"
          value={action.text}
          onInput={(text) => onChange({ ...action, text })}
        />
      );
    case "commit":
      return (action.message ?? drafted) === undefined ? null : (
        <label class="field">
          Message
          <textarea
            rows={6}
            value={action.message ?? drafted}
            onInput={(event) => onChange({ ...action, message: event.currentTarget.value })}
          />
        </label>
      );
    default:
      return null;
  }
}
