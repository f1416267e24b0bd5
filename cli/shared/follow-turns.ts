/** What `show --follow` prints of the turns that run and end while it watches. */
import { nameSession } from "../../core/model/session-name";
import type { Item } from "../../core/model/transcript";
import { describeTurn } from "../../core/query/show";
import { describeRunningTurn, type ShownRunningTurn } from "../../core/query/show-running";
import type { EndedTurn, TurnNews } from "../../core/record/follow";
import type { Journal } from "../../core/store/journal";
import { readTranscript } from "../../core/store/turn-commit";
import type { Workspace } from "../../core/store/workspace";
import { FollowedTurn } from "../render/followed-turn";
import { runningHeading, showTurn, type TurnDetail, turnEnding, turnHeading } from "../render/shown-turn";
import type { Ui } from "../terminal/ui";

/** A reply that a hook reported first gets another id once the agent's log has it. */
function identityOf({ kind, itemId, text }: Item): string {
  return kind === "tool" ? itemId : `${kind} ${text.trim()}`;
}

/** Undefined if the turn had ended before, and has no more to say now. */
function newItemsOf({ journal, earlier }: EndedTurn, items: Item[]): Item[] | undefined {
  if (!earlier) return items;
  const known = new Set(readTranscript(journal.repository.objects, earlier).items.map(identityOf));
  const added = items.filter((item) => !known.has(identityOf(item)));
  return added.length > 0 ? added : undefined;
}

export type NewsPrinter = (news: TurnNews) => void;

/** A line for each turn that ends, whole. A line about a running turn has only the items that are new or have changed. */
export function jsonPrinter(workspace: Workspace, ui: Ui, { patch }: TurnDetail): NewsPrinter {
  const printed = new Map<string, ShownRunningTurn["json"]>();
  return (news) => {
    const { journal } = news;
    if ("turn" in news) {
      printed.delete(journal.id);
      const { json } = describeTurn(journal, news.turn, patch);
      if (newItemsOf(news, json.items)) ui.result(json, () => []);
      return;
    }
    const { json } = describeRunningTurn(workspace, journal, news.running, { withPatch: patch });
    const before = printed.get(journal.id);
    if (Bun.deepEquals(json, before)) return;
    printed.set(journal.id, json);
    const known = new Map(before?.turnId === json.turnId ? before.items.map((item) => [item.itemId, item]) : []);
    ui.result({ ...json, items: json.items.filter((item) => !Bun.deepEquals(item, known.get(item.itemId))) }, () => []);
  };
}

/** `start` is the session whose turns have been printed already. */
export function textPrinter(workspace: Workspace, ui: Ui, detail: TurnDetail, start: Journal | undefined): NewsPrinter {
  /** By session id and turn number, the turns that are running. */
  const followed = new Map<string, FollowedTurn>();
  let session = start?.id;
  /** The turn to which the last line belongs. */
  let latest: FollowedTurn | undefined;

  const print = (journal: Journal, turn: FollowedTurn | undefined, lines: Iterable<string | Iterable<string>>) => {
    const heading = journal.id === session ? [] : ["", ui.colors.bold(`Session ${nameSession(journal.state)}`)];
    ui.result(undefined, () => [...heading, ...lines]);
    if (latest !== turn) latest?.interrupt();
    session = journal.id;
    latest = turn;
  };

  const printEnded = (news: EndedTurn, key: string) => {
    const shown = describeTurn(news.journal, news.turn);
    const turn = followed.get(key);
    followed.delete(key);
    if (!turn) {
      const items = newItemsOf(news, shown.json.items);
      if (items) print(news.journal, turn, ["", ...showTurn({ ...shown, json: { ...shown.json, items } }, ui, detail)]);
      return;
    }
    const lines = turn.newLines(shown);
    const heading = turn === latest || lines.length === 0 ? [] : ["", ui.colors.bold(`Turn ${news.turn.number}`)];
    const ending = [...turnEnding(shown, ui, detail), "", ...turnHeading(shown.json, ui, "End of turn")];
    print(news.journal, turn, [...heading, lines, ...ending]);
  };

  return (news) => {
    const { journal } = news;
    if ("turn" in news) return printEnded(news, `${journal.id}/${news.turn.number}`);
    const { running } = news;
    const key = `${journal.id}/${running.number}`;
    const turn = followed.get(key) ?? new FollowedTurn(ui, detail);
    const ended = !followed.has(key) && running.continues && journal.turn(running.number);
    if (ended) {
      // What it had when it ended is not printed again.
      turn.newLines(describeTurn(journal, ended));
      turn.interrupt();
    }
    followed.set(key, turn);
    const shown = describeRunningTurn(workspace, journal, running);
    const lines = turn.newLines(shown);
    if (lines.length > 0)
      print(journal, turn, [...(turn === latest ? [] : ["", runningHeading(shown.json, ui)]), lines]);
  };
}
