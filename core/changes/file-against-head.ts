/** One file's history against HEAD. Its name, its mode and its content are each a text, the first two of one line. */
import type { Version, Versions } from "../../git/merge/versions";
import { AgainstHead, Inseparable, type State, type TurnFacts } from "./against-head";
import { areTexts, type FileStep } from "./own-work";

/** A file at some time. Without a version, there is none. */
export interface NamedVersion {
  path: string;
  version: Version;
}

type Moment = NamedVersion & { turn?: number };

function line(value: unknown, turn: number | undefined): State {
  const text = value === undefined ? "" : `${Buffer.from(JSON.stringify(value)).toHex()}\n`;
  return { id: text, read: () => Buffer.from(text), turn };
}

function valueIn<T>(text: AgainstHead): T | undefined {
  const last = text.plannedText().toString().trimEnd().split("\n").at(-1);
  return last ? JSON.parse(Buffer.from(last, "hex").toString()) : undefined;
}

export class FileAgainstHead {
  /** As the commits that have been planned so far leave it. */
  planned: NamedVersion;
  private readonly name: AgainstHead;
  private readonly mode: AgainstHead;
  private readonly content: AgainstHead;
  private readonly isText: boolean;

  constructor(
    private readonly versions: Versions,
    readonly steps: readonly FileStep[],
    readonly head: NamedVersion,
    readonly onDisk: NamedVersion,
  ) {
    const moments = steps.flatMap(({ path, source = path, from, to, turn }): Moment[] => [
      { path: source, version: from },
      { path, version: to, turn },
    ]);
    this.isText = areTexts(
      versions,
      [...moments, head, onDisk].map(({ version }) => version),
    );
    const textOf = (stateOf: (moment: Moment) => State) => {
      const [first = onDisk, ...later] = [...moments, onDisk];
      return new AgainstHead([stateOf(first), ...later.map(stateOf)], stateOf(head));
    };
    this.name = textOf(({ path, version, turn }) => line(version && path, turn));
    this.mode = textOf(({ version, turn }) => line(version?.mode === 0o755 ? "executable" : undefined, turn));
    this.content = textOf(({ version, turn }) => {
      if (this.isText) return { id: version?.id ?? "", read: () => versions.contentOf(version), turn };
      return line(version && { type: version.type, id: version.id }, turn);
    });
    this.planned = head;
  }

  judge(facts: TurnFacts): { pending: number[]; committed: number[] } {
    const standings = [this.name, this.mode, this.content].map((text) => {
      text.judge(facts);
      return text.standing();
    });
    return {
      pending: standings.flatMap(({ pending }) => pending),
      committed: standings.flatMap(({ committed }) => committed),
    };
  }

  /** Adds these turns' changes to the plan, and returns the turns that changed it. Throws `Inseparable`. */
  take(turns: ReadonlySet<number>, facts: TurnFacts): number[] {
    const existed = this.planned.version !== undefined;
    const changers = [this.name, this.mode, this.content].flatMap((text) => text.take(turns, facts));
    if (changers.length === 0) return [];
    const path = valueIn<string>(this.name);
    const last = this.steps.findLast(({ turn }) => turns.has(turn));
    if (path === undefined && !existed && last?.to && this.onDisk.version) {
      const maker = this.steps.findLast(({ from, turn }) => !from && turn < last.turn && !turns.has(turn));
      throw new Inseparable(last.turn, maker ? [maker.turn] : []);
    }
    this.planned = { path: path ?? this.planned.path, version: path === undefined ? undefined : this.plannedVersion() };
    return changers;
  }

  /** How many of the planned lines the user has rewritten since. */
  countRewritten(): number {
    return this.isText ? this.content.countRewritten() : 0;
  }

  private plannedVersion(): Version {
    const mode = valueIn(this.mode) ? 0o755 : 0o644;
    if (this.isText) return this.versions.withContent({ type: "file", id: "", mode }, this.content.plannedText());
    const whole = valueIn<NonNullable<Version>>(this.content);
    return whole && { ...whole, mode: whole.type === "link" ? 0 : mode };
  }
}
