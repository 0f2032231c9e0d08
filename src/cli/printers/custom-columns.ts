// kubectl's `-o custom-columns` and `-o custom-columns-file`.
import { KeelsonError } from '../../core/errors.js';
import { goText } from '../../operations/go-text.js';
import { jsonPath } from '../../operations/json-path.js';
import { templateOf } from '../flags/output.js';
import { Columns } from './columns.js';
import type { TableFlags } from './table.js';

/** Gives the function that formats objects as rows. Only its first result has the headings. */
export function customColumnsPrinter(flags: TableFlags): (objects: readonly object[]) => string {
  const text = templateOf(flags);
  const specs = flags.output!.name === 'custom-columns' ? text.split(',').map(parseInline) : parseFile(text);
  const finders = specs.map(([, path]) => jsonPath(path));
  const columns = new Columns();
  const headings = flags.noHeaders === true ? [] : [specs.map(([heading]) => heading)];
  return (objects) => {
    const rows = objects.map((object) =>
      finders
        .map((find) => find(object))
        .map((values) => (values.length === 0 ? '<none>' : values.map(goText).join(','))),
    );
    return columns.format([...headings.splice(0), ...rows]);
  };
}

function parseInline(spec: string): [heading: string, path: string] {
  const colon = spec.indexOf(':');
  if (colon < 0)
    throw new KeelsonError(`expected each custom column to be HEADING:PATH, but one is ${JSON.stringify(spec)}`);
  return [spec.slice(0, colon), spec.slice(colon + 1)];
}

function parseFile(text: string): [heading: string, path: string][] {
  const [headings = [], paths = []] = text.split('\n', 2).map((line): string[] => line.match(/\S+/g) ?? []);
  if (headings.length === 0 || headings.length !== paths.length)
    throw new KeelsonError('a file of custom columns needs a line of headings, and then one with as many paths');
  return headings.map((heading, index) => [heading, paths[index]!]);
}
