export { parse, parseAll, type ParseOptions } from '../yaml/parse.js';
export type { Dialect } from '../yaml/read/resolve.js';
export { stringify, stringifyAll } from '../yaml/stringify.js';
