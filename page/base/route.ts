/** Each view has an address after the `#`, such as `#/session?project=/home/me/shop&session=3fa9c1&turn=2`. */
import { useEffect, useState } from "preact/hooks";

export type Values = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  values: Record<string, string | undefined>;
}

/** A project, or one of its sessions. */
export type Place = { project: string; session?: string };
export type SessionPlace = Required<Place>;

export function queryOf(values: Values): string {
  const given = Object.entries(values).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return new URLSearchParams(given).toString().replaceAll("%2F", "/");
}

export function href(view: string, values: Values = {}): string {
  const query = queryOf(values);
  return `#/${view}${query && `?${query}`}`;
}

export function go(view: string, values?: Values): void {
  location.hash = href(view, values);
}

/** For a change that is no step back in the browser, such as a letter typed into a filter. */
export function replace(view: string, values?: Values): void {
  location.replace(href(view, values));
}

function currentRoute(): Route {
  const [view = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, values: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
