// tsconfig.json puts this in place of highlight.js's own types, which would make the browser's globals ours too.
export type LanguageFn = (highlighter: unknown) => unknown;
