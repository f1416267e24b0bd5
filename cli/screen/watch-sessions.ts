/** `sessions --watch`: a full screen on a terminal, and elsewhere a line for each change. */

import { Board, type BoardView } from "../../core/query/board";
import type { ListOptions } from "../../core/query/list";
import type { Host } from "../../core/store/workspace";
import type { Location } from "../../git/base/location";
import { showPresence } from "../render/presence";
import { cannotBeRead } from "../render/sessions";
import { showTime } from "../terminal/text";
import { isTerminal, type Ui, writeAll } from "../terminal/ui";
import { type BoardStyle, drawBoard, headingOf } from "./draw-board";
import { Terminal } from "./terminal";

const LOOK_MS = 1000;
const BELL = Buffer.from("\x07");
/** As a shell reports a program that Ctrl-C has ended. */
const INTERRUPTED = 130;

interface Watch {
  look(): Promise<BoardView>;
  style(): BoardStyle;
}

async function onScreen({ look, style }: Watch): Promise<number> {
  let view = await look();
  using terminal = new Terminal();
  terminal.open();
  for (let due = performance.now() + LOOK_MS; ; ) {
    const { name, text } = await terminal.next(Math.max(0, due - performance.now()));
    if (name === "ctrl-c") return INTERRUPTED;
    if (name === "escape" || text === "q") return 0;
    if (name === "idle") {
      view = await look();
      due = performance.now() + LOOK_MS;
    }
    terminal.draw(drawBoard(view, style(), terminal.size));
  }
}

/** Begins with every session. After that it gives those whose state, tool or question has changed. */
function changeLines({ sessions, news }: BoardView, told: Map<string, string>, style: BoardStyle): string[] {
  return sessions.flatMap((session) => {
    const key = `${session.project} ${session.id}`;
    const state = showPresence(session, undefined, style.colors);
    if (told.get(key) === state && !news.includes(session)) return [];
    told.set(key, state);
    return `${showTime(style.now)}  ${headingOf(session, style)}  ${state}`;
  });
}

async function asLines(ui: Ui, { look, style }: Watch): Promise<number> {
  const told = new Map<string, string>();
  for (let before: BoardView | undefined; ui.hasReader; await Bun.sleep(LOOK_MS)) {
    const view = await look();
    const { sessions, unreadable } = view;
    if (sessions !== before?.sessions && !Bun.deepEquals(sessions, before?.sessions))
      ui.result({ sessions }, () => changeLines(view, told, style()));
    if (unreadable.some((name) => !before?.unreadable.includes(name)))
      ui.remark(`warning: ${cannotBeRead(unreadable)}`);
    before = view;
  }
  return 0;
}

export async function watchSessions(
  host: Host,
  ui: Ui,
  here: Location | undefined,
  options: ListOptions & { rings: boolean },
): Promise<number> {
  const board = new Board(host, here, options);
  const rings = options.rings && (await isTerminal(2));
  const watch: Watch = {
    async look() {
      const view = await board.look();
      if (rings && view.news.length > 0) writeAll(2, BELL);
      return view;
    },
    style: () => ({ colors: ui.colors, now: host.now(), withProject: options.allProjects ?? false }),
  };
  ui.dropPager();
  const hasScreen = ui.width !== undefined && host.env.TERM !== "dumb" && (await ui.canPrompt());
  return hasScreen ? onScreen(watch) : asLines(ui, watch);
}
