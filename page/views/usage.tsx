import type { VNode } from "preact";
import { showCost, showDollars } from "../../cli/render/cost";
import { showTokens } from "../../cli/terminal/text";
import type { UsageView } from "../../cli/web/views/projects";
import type { UsageRow } from "../../core/query/usage";
import { type Route, replace } from "../base/route";
import { useQuery } from "../base/server";
import { folderName } from "../base/words";
import { BarChart, type Series } from "../parts/bar-chart";
import { Empty, Fold, Loaded, Unreadable, useTitle } from "../parts/basics";
import { ProjectSelect } from "../parts/project-select";

const PERIODS = { "7d": "Last 7 days", "30d": "Last 30 days", "90d": "Last 90 days", all: "All time" };
const KINDS = [
  { field: "input", label: "Input", color: "--accent" },
  { field: "output", label: "Output", color: "--green" },
  { field: "cacheRead", label: "Cache read", color: "--constant" },
  { field: "cacheWrite", label: "Cache write", color: "--amber" },
] as const;
const MAX_BARS = 10;
const DAY_MS = 86_400_000;

/** A day with no turn keeps its place. */
function everyDay(rows: readonly UsageRow[]): { name: string; row?: UsageRow }[] {
  const byDay = new Map(rows.map((row) => [row.key, row]));
  const [first = 0, last = 0] = [rows[0], rows.at(-1)].map((row) => Date.parse(row?.key ?? ""));
  return Array.from({ length: (last - first) / DAY_MS + 1 || 0 }, (_, at) => {
    const name = new Date(first + at * DAY_MS).toISOString().slice(0, 10);
    return { name, row: byDay.get(name) };
  });
}

function Figures({
  by,
  rows,
  nameOf,
}: {
  by: string;
  rows: readonly UsageRow[];
  nameOf(row: UsageRow): string;
}): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which has to work from the keyboard
    <div class="scroll" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">{by}</th>
            {KINDS.map(({ label }) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
            <th scope="col">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.key}>
              <th scope="row" title={row.key}>
                {nameOf(row)}
              </th>
              {KINDS.map(({ field }) => (
                <td key={field}>{showTokens(row[field])}</td>
              ))}
              <td>{showCost(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Breakdown({ usage: { by, rows }, isTokens }: { usage: UsageView; isTokens: boolean }): VNode {
  const nameOf = ({ key }: UsageRow) => (by === "project" ? folderName(key) : key);
  const bars = by === "day" ? everyDay(rows) : rows.slice(0, MAX_BARS).map((row) => ({ name: nameOf(row), row }));
  const series: Series[] = isTokens
    ? KINDS.map(({ field, label, color }) => ({ label, color, values: bars.map(({ row }) => row?.[field] ?? 0) }))
    : [{ label: "Estimated cost", color: "--accent", values: bars.map(({ row }) => row?.cost ?? null) }];
  const labels = bars.map(({ name, row }) =>
    !isTokens && row?.unpricedTokens ? `${name} (${row.cost === null ? "" : "partly "}unpriced)` : name,
  );
  const title = `${isTokens ? "Tokens" : "Cost"} by ${by}`;
  return (
    <section class={`card breakdown by-${by}`}>
      <h2>
        {title}
        {by !== "day" && rows.length > MAX_BARS && `, the first ${MAX_BARS}`}
      </h2>
      <BarChart
        title={title}
        labels={labels}
        series={series}
        isHorizontal={by !== "day"}
        format={isTokens ? showTokens : showDollars}
      />
      <Fold class="figures-fold" summary="Figures">
        {() => <Figures by={by} rows={rows} nameOf={nameOf} />}
      </Fold>
    </section>
  );
}

function OtherBreakdown({
  isTokens,
  ...values
}: {
  by: string;
  since?: string;
  project?: string;
  isTokens: boolean;
}): VNode {
  return (
    <Loaded query={useQuery("usage", values)}>{(usage) => <Breakdown usage={usage} isTokens={isTokens} />}</Loaded>
  );
}

function Total({ total, leftOut }: UsageView): VNode {
  return (
    <div class="card total">
      <dl class="figures">
        <div>
          <dt>Estimated cost</dt>
          <dd>{showCost(total)}</dd>
        </div>
        {KINDS.map(({ field, label }) => (
          <div key={field}>
            <dt>{label}</dt>
            <dd>{showTokens(total[field])}</dd>
          </div>
        ))}
      </dl>
      <p class="soft">
        The cost is an estimate at API prices, not a bill.
        {leftOut.length > 0 && ` It leaves out ${leftOut.join("; ")}.`}
      </p>
      {total.unpricedTokens > 0 && (
        <p class="soft">
          To price a model, add <code>{"prices: {MODEL: {input: 3, output: 15}}"}</code> to the config, in dollars a
          million tokens.
        </p>
      )}
    </div>
  );
}

export function Usage({ period = "30d", project, tokens }: Route["values"]): VNode {
  useTitle("Usage");
  const scope = { since: period === "all" ? undefined : period, project };
  const change = (values: Route["values"]) => replace("usage", { period, project, tokens, ...values });
  const query = useQuery("usage", { ...scope, by: "day" });
  // With no price at all, a chart of the cost would be empty.
  const isTokens = tokens ? tokens === "1" : query.data?.total.cost === null;
  return (
    <>
      <div class="bar">
        <h1>Usage</h1>
        <span class="gap" />
        <ProjectSelect value={project} all onChange={(project) => change({ project })} />
        <select aria-label="Period" value={period} onChange={(event) => change({ period: event.currentTarget.value })}>
          {Object.entries(PERIODS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
        <label class="check">
          <input
            type="checkbox"
            aria-keyshortcuts="t"
            checked={isTokens}
            onChange={() => change({ tokens: isTokens ? "0" : "1" })}
          />
          Chart the tokens
        </label>
      </div>
      <Loaded query={query}>
        {(usage) => (
          <>
            <Unreadable names={usage.unreadable} />
            {usage.rows.length === 0 ? (
              <Empty title="No tokens were recorded in this period.">
                {usage.leftOut.length > 0 && `There are ${usage.leftOut.join("; ")}.`}
              </Empty>
            ) : (
              <>
                <Total {...usage} />
                <Breakdown usage={usage} isTokens={isTokens} />
                <div class="columns">
                  {["model", "agent", "project"].map((by) => (
                    <OtherBreakdown key={by} {...scope} by={by} isTokens={isTokens} />
                  ))}
                </div>
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
