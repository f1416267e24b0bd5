/**
 * Schemas for stored values and agents' payloads. Each accepts and returns what zod's schema of the same name does,
 * which a test checks. zod itself is kept off the hook's path, since loading it is a sixth of a hook's time.
 */

const INVALID = Symbol("invalid");
type Path = (string | number)[];
/** On a failure, each container on the way out puts its key in front of `path`. */
type Reader<T> = (value: unknown, path: Path) => T | typeof INVALID;

export interface Flaw {
  issues: { path: PropertyKey[] }[];
}

export type Parsed<T> = { success: true; data: T; error?: never } | { success: false; data?: never; error: Flaw };

/** A schema of this file or of zod. */
export interface Parser<T> {
  safeParse(value: unknown): Parsed<T>;
}

export class Schema<T> implements Parser<T> {
  constructor(readonly read: Reader<T>) {}

  safeParse(value: unknown): Parsed<T> {
    const path: Path = [];
    const data = this.read(value, path);
    return data === INVALID ? { success: false, error: { issues: [{ path }] } } : { success: true, data };
  }
}

export type Infer<S> = S extends Schema<infer T> ? T : never;
export type Shape = Record<string, Schema<unknown>>;
type Fields = Record<string, unknown>;
type OptionalKeys<S extends Shape> = { [Key in keyof S]: undefined extends Infer<S[Key]> ? Key : never }[keyof S];
type Flat<T> = { [Key in keyof T]: T[Key] } & {};
type ObjectOf<S extends Shape, More = unknown> = Flat<
  { -readonly [Key in Exclude<keyof S, OptionalKeys<S>>]: Infer<S[Key]> } & {
    -readonly [Key in OptionalKeys<S>]?: Infer<S[Key]>;
  } & More
>;

export class ObjectSchema<S extends Shape, T> extends Schema<T> {
  constructor(
    readonly shape: S,
    others?: Schema<unknown>,
  ) {
    super((value, path) => readFields(shape, others, value, path) as T | typeof INVALID);
  }
}

function failAt(path: Path, key: string | number): typeof INVALID {
  path.unshift(key);
  return INVALID;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function readFields(shape: Shape, others: Schema<unknown> | undefined, value: unknown, path: Path) {
  if (!isFields(value)) return INVALID;
  const result: Fields = {};
  const copy = (key: string, schema: Schema<unknown> | undefined) => {
    const field = schema?.read(value[key], path);
    if (field !== undefined || key in value) result[key] = field;
    return field !== INVALID;
  };
  for (const key in shape) if (!copy(key, shape[key])) return failAt(path, key);
  for (const key of others ? Object.keys(value) : [])
    if (key !== "__proto__" && !Object.hasOwn(shape, key) && !copy(key, others)) return failAt(path, key);
  return result;
}

function where<T>(holds: (value: unknown) => boolean): Schema<T> {
  return new Schema((value) => (holds(value) ? (value as T) : INVALID));
}

export const unknown = (): Schema<unknown> => where<unknown>(() => true);
export const boolean = (): Schema<boolean> => where<boolean>((value) => typeof value === "boolean");
export const number = (): Schema<number> => where<number>(Number.isFinite);
export const string = (pattern?: RegExp): Schema<string> =>
  where<string>((value) => typeof value === "string" && (pattern?.test(value) ?? true));
export const nonEmpty = (): Schema<string> => where<string>((value) => typeof value === "string" && value !== "");
export const literal = <const T extends string | boolean | null>(only: T): Schema<T> =>
  where<T>((value) => value === only);
export const oneOf = <const T extends string>(all: readonly T[]): Schema<T> =>
  where<T>((value) => all.includes(value as T));

export function optional<T>(inner: Schema<T>): Schema<T | undefined> {
  return new Schema((value, path) => (value === undefined ? value : inner.read(value, path)));
}

export function nullish<T>(inner: Schema<T>): Schema<T | null | undefined> {
  return new Schema((value, path) => (value === undefined || value === null ? value : inner.read(value, path)));
}

export function array<T>(entry: Schema<T>): Schema<T[]> {
  return new Schema((value, path) => {
    if (!Array.isArray(value)) return INVALID;
    const result: T[] = [];
    for (const item of value) {
      const read = entry.read(item, path);
      if (read === INVALID) return failAt(path, result.length);
      result.push(read);
    }
    return result;
  });
}

export function oneOrMore<T>(entry: Schema<T>): Schema<[T, ...T[]]> {
  const { read } = array(entry);
  return new Schema((value, path) =>
    Array.isArray(value) && value.length === 0 ? INVALID : (read(value, path) as [T, ...T[]] | typeof INVALID),
  );
}

/** Drops the fields that it does not name. */
export const object = <S extends Shape>(shape: S): ObjectSchema<S, ObjectOf<S>> => new ObjectSchema(shape);
/** Keeps the fields that it does not name. */
export const looseObject = <S extends Shape>(shape: S): ObjectSchema<S, ObjectOf<S, Fields>> =>
  new ObjectSchema(shape, unknown());
export const record = <T>(entry: Schema<T>): Schema<Record<string, T>> => new ObjectSchema({}, entry);

/** Reads the value by the first schema that accepts it. */
export function union<const All extends readonly Schema<unknown>[]>(all: All): Schema<Infer<All[number]>> {
  return new Schema((value) => {
    for (const option of all) {
      const read = option.read(value, []);
      if (read !== INVALID) return read as Infer<All[number]>;
    }
    return INVALID;
  });
}

/** A union of objects. The value's `type` field names the schema in `all` that reads it. */
export function byType<All extends Shape>(all: All): Schema<Infer<All[keyof All]>> {
  return new Schema((value, path) => {
    if (!isFields(value)) return INVALID;
    const option = typeof value.type === "string" && Object.hasOwn(all, value.type) ? all[value.type] : undefined;
    return option ? (option.read(value, path) as Infer<All[keyof All]> | typeof INVALID) : failAt(path, "type");
  });
}
