/** A value that several components show. */
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setValue] = useState(store.value);
  useLayoutEffect(() => store.listen(setValue), [store]);
  return store.value;
}

/** It outlasts a reload. */
export function savedStore<T>(storage: Storage, key: string, initial: T): Store<T> {
  const store = new Store<T>(JSON.parse(storage.getItem(key) ?? "null") ?? initial);
  store.listen((value) => storage.setItem(key, JSON.stringify(value)));
  return store;
}
