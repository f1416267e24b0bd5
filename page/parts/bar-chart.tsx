import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { theme } from "../base/settings";
import { useStore } from "../base/store";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

export interface Series {
  label: string;
  /** A variable of the palette, such as `--accent`. */
  color: string;
  values: (number | null)[];
}

interface Props {
  title: string;
  labels: string[];
  series: Series[];
  isHorizontal: boolean;
  format(value: number): string;
}

/** A canvas knows no CSS variable, so the browser is asked what one comes to. */
function resolved(canvas: HTMLElement, variable: string): string {
  canvas.style.color = `var(${variable})`;
  return getComputedStyle(canvas).color;
}

function useSystemIsDark(): boolean {
  const [media] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setDark] = useState(media.matches);
  useEffect(() => {
    const update = () => setDark(media.matches);
    media.addEventListener("change", update);
    return () => media.removeEventListener("change", update);
  }, []);
  return isDark;
}

function draw(canvas: HTMLCanvasElement, { labels, series, isHorizontal, format }: Props): Chart {
  const [text, line] = [resolved(canvas, "--soft"), resolved(canvas, "--line")];
  const names = {
    stacked: true,
    grid: { display: false },
    ticks: { color: text, maxRotation: 0, autoSkipPadding: isHorizontal ? 0 : 16 },
  };
  const amounts = {
    stacked: true,
    grid: { color: line },
    border: { display: false },
    ticks: { color: text, maxTicksLimit: 5, callback: (value: string | number) => format(Number(value)) },
  };
  return new Chart(canvas, {
    type: "bar",
    data: {
      labels,
      datasets: series.map(({ label, color, values }) => ({
        label,
        data: values,
        backgroundColor: resolved(canvas, color),
        maxBarThickness: 28,
        borderRadius: 2,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isHorizontal ? "y" : "x",
      scales: isHorizontal ? { x: amounts, y: names } : { x: names, y: amounts },
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { color: text, boxWidth: 12 } },
        tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(Number(raw))}` } },
      },
    },
  });
}

export function BarChart(props: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const looks = [useStore(theme), useSystemIsDark()];
  useEffect(() => {
    const chart = canvas.current && draw(canvas.current, props);
    return () => chart?.destroy();
  }, [JSON.stringify(props), ...looks]);
  return (
    <div class="chart">
      <canvas ref={canvas} role="img" aria-label={`${props.title}, as a bar chart. The table below has the figures.`} />
    </div>
  );
}
