/** The daemon in which Codex's screen runs its threads. It speaks JSON-RPC over a WebSocket on a Unix socket. */

import { realPath } from "../../../git/base/disk";
import type { Environment } from "../../../git/base/environment";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { codexHome } from "./config";

export type Request = (method: string, params: Fields) => Promise<Fields>;

/** Throws if there is no daemon, if it refuses a request, or if `work` is not done in time. */
export async function withDaemon<T>(
  env: Environment,
  limitMs: number,
  work: (request: Request) => Promise<T>,
): Promise<T> {
  // The socket is reached through a symbolic link, whose own path may be too long for a socket's address.
  const path = realPath(`${codexHome(env)}/app-server-control/app-server-control.sock`);
  const socket = new WebSocket(`ws+unix://${path}`);
  const lost = Promise.withResolvers<never>();
  const timer = setTimeout(() => lost.reject(new Error("Codex's daemon was not ready in time")), limitMs);
  socket.onclose = () => lost.reject(new Error("Codex's daemon closed the connection"));
  const waiting = new Map<unknown, (answer: Fields) => void>();
  socket.onmessage = ({ data }) => {
    const message = fieldsOf(JSON.parse(String(data)));
    if (message.method === undefined) waiting.get(message.id)?.(message);
  };
  const request: Request = async (method, params) => {
    const id = waiting.size;
    const answer = new Promise<Fields>((resolve) => waiting.set(id, resolve));
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await Promise.race([lost.promise, answer]);
    if (error) throw new Error(`Codex refused ${method}: ${stringOf(fieldsOf(error).message)}`);
    return fieldsOf(result);
  };
  try {
    await Promise.race([lost.promise, new Promise((resolve) => socket.addEventListener("open", resolve))]);
    await request("initialize", { clientInfo: { name: "mendcode", version: "0" } });
    socket.send(JSON.stringify({ method: "initialized" }));
    return await work(request);
  } finally {
    clearTimeout(timer);
    socket.close();
  }
}
