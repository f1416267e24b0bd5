/** Talking to `mendcode ui`. */
import { useEffect, useState } from "preact/hooks";
import type { Outcome } from "../../cli/web/act";
import type { ActionRequest } from "../../cli/web/action";
import type { Answer, Failure, QueryName } from "../../cli/web/queries";
import { queryOf, type Values } from "./route";
import { Store, useStore } from "./store";

const POLL_MS = 1000;

export const isConnected = new Store(true);
/** Counts the moments at which files may have changed: an action here, or the user's return from another window. */
export const chancesOfChange = new Store(0);

export function noteChanceOfChange(): void {
  chancesOfChange.set(chancesOfChange.value + 1);
}

const GONE: Failure = {
  code: "gone",
  message: "mendcode ui does not answer.",
  hint: "Run it again, and open the new address that it prints.",
};

type Reply = { text: string } | { error: Failure };

async function send(address: string, init?: RequestInit): Promise<Reply> {
  try {
    const response = await fetch(address, init);
    const text = await response.text();
    // A later `mendcode ui` on the same port has another secret.
    isConnected.set(response.status !== 403);
    if (response.status === 403) return { error: GONE };
    if (response.ok) return { text };
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return isJson
      ? JSON.parse(text)
      : { error: { code: "io", message: `The request was refused (${response.status}).`, hint: text } };
  } catch {
    isConnected.set(false);
    return { error: GONE };
  }
}

export async function postAction(request: ActionRequest): Promise<Outcome | ({ state: "failed" } & Failure)> {
  const reply = await send("act", { method: "POST", body: JSON.stringify(request) });
  return "error" in reply ? { state: "failed", ...reply.error } : JSON.parse(reply.text);
}

export interface Query<T> {
  /** While the next answer is on its way, the last one stays. */
  data?: T;
  error?: Failure;
  /** `data` answers an earlier question. */
  isStale: boolean;
  retry(): void;
}

interface QueryOptions {
  /** Ask again each second, while the page can be seen. */
  live?: boolean;
  /** Ask again when this changes. */
  version?: string;
}

export function useQuery<Name extends QueryName>(
  name: Name,
  values: Values,
  { live, version }: QueryOptions = {},
): Query<Answer<Name>> {
  const address = `api/${name}?${queryOf(values)}`;
  const [state, setState] = useState<{ address?: string; text?: string; data?: Answer<Name>; error?: Failure }>({});
  const [attempt, setAttempt] = useState(0);
  const chances = useStore(chancesOfChange);
  useEffect(() => {
    let isWanted = true;
    let timer = 0;
    const askLater = () => {
      timer = window.setTimeout(() => (document.hidden ? askLater() : ask()), POLL_MS);
    };
    const ask = async () => {
      const reply = await send(address);
      if (!isWanted) return;
      setState((old) => {
        const isSameQuestion = old.address === address;
        // What was shown stays readable when the server stops. A banner says that it has.
        if ("error" in reply) return reply.error === GONE && isSameQuestion ? old : { address, error: reply.error };
        return isSameQuestion && old.text === reply.text
          ? old
          : { address, text: reply.text, data: JSON.parse(reply.text) };
      });
      if (live) askLater();
    };
    void ask();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [address, live, version, attempt, live && chances]);
  const isStale = state.address !== address;
  return { data: state.data, error: isStale ? undefined : state.error, isStale, retry: () => setAttempt(attempt + 1) };
}
