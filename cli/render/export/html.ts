import { preview } from "../../../core/base/text";
import type { SessionExport } from "../../../core/transfer/export/session";
import type { ExportedTurn } from "../../../core/transfer/export/turn";
import styleSheet from "../../../templates/export.css" with { type: "text" };
import palette from "../../../templates/palette.css" with { type: "text" };
import { HighlightBudget } from "../highlight/diff";
import { type Extent, extentOf, lineCounts } from "./html-diff";
import { badges, factList, Html, html } from "./html-text";
import { turnHtml } from "./html-turn";
import { colophon, sessionFacts, TRUNCATED, titleText, turnFlags } from "./words";

const STYLE = (palette + styleSheet).replace(/\/\*.*?\*\//gs, "").replace(/\s+/g, " ");
const STYLE_HASH = new Bun.CryptoHasher("sha256").update(STYLE).digest("base64");
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

/**
 * The sidebar. Its figures are gathered as the turns are written, so it comes last in the file. The style sheet shows
 * it first.
 */
class Overview {
  private readonly links: Html[] = [];
  private readonly extents: Extent[] = [];
  private readonly paths = new Set<string>();
  private calls = 0;

  add(turn: ExportedTurn): void {
    const { number, label, items, changes = [] } = turn;
    const opening = items.find(({ kind }) => kind === "user_message") ?? items[0];
    const extent = extentOf(changes);
    this.extents.push(extent);
    for (const { path, renamedTo } of changes) this.paths.add(renamedTo ?? path);
    this.calls += items.filter(({ kind }) => kind === "tool").length;
    this.links.push(html`<li><a href="#turn-${number}">
      <b>${number}</b><span class="subject">${label ?? preview(opening?.text ?? "")}</span>
      <small>${changes.length > 0 && lineCounts(extent)}${badges(turnFlags(turn))}</small>
    </a></li>`);
  }

  toHtml(): Html {
    const figure = (amount: number, noun: string) =>
      html`<li><b>${amount.toLocaleString("en")}</b> ${noun}${amount !== 1 && "s"}</li>`;
    const toggle = (id: string, name: string) => html`<label><input type="checkbox" id="${id}">${name}</label>`;
    return html`<aside>
      <ul class="figures">
        ${figure(this.links.length, "turn")}${figure(this.calls, "tool call")}
        ${this.paths.size > 0 && figure(this.paths.size, "file")}
      </ul>
      <fieldset>
        <legend>Expand all</legend>
        ${toggle("all-tools", "Tools")}${toggle("all-thinking", "Thinking")}${toggle("all-diffs", "Diffs")}
      </fieldset>
      <nav aria-label="Turns">
        <h2>Turns ${this.paths.size > 0 && lineCounts(extentOf(this.extents))}</h2>
        <ol>${this.links}</ol>
      </nav>
    </aside>`;
  }
}

export function* htmlDocument(session: SessionExport): Generator<string> {
  const { header } = session;
  yield html`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${new Html(POLICY)}">
    <meta http-equiv="x-dns-prefetch-control" content="off">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="referrer" content="no-referrer">
    <title>${titleText(header)}</title>
    <style>${new Html(STYLE)}</style>
  </head><body>
    <header><p>Coding session</p><h1>${titleText(header)}</h1>${factList(sessionFacts(header))}</header>
    <main>`.markup;
  const overview = new Overview();
  const budget = new HighlightBudget();
  for (const turn of session.turns()) {
    overview.add(turn);
    yield "\n";
    for (const { markup } of turnHtml(turn, header.directory, budget)) yield markup;
  }
  const footer = html`<footer>${colophon(header)} ${session.truncated && TRUNCATED}</footer>`;
  yield `\n</main>${overview.toHtml().markup}${footer.markup}</body></html>\n`;
}
