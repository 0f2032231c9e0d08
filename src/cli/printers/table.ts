// Formats the server's Tables, as kubectl's human-readable printer does.
import type { ApiResource } from '../../client/client.js';
import { compareBytewise, getOwn, type Json } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import { goText } from '../../operations/go-text.js';
import type { Table, TableRow } from '../../operations/table.js';
import type { OutputFlags } from '../flags/output.js';
import { Columns } from './columns.js';

export interface TableFlags extends OutputFlags {
  noHeaders?: boolean;
  allNamespaces?: boolean;
  showKind?: boolean;
  showLabels?: boolean;
  labelColumns?: string[];
  outputWatchEvents?: boolean;
}

/** A column's heading, and how a row fills it. */
type Column = [heading: string, cellOf: (row: TableRow) => string];

/** Formats one table after another. Rows continue under the last headings for as long as the kind stays the same. */
export class TablePrinter {
  readonly #flags: TableFlags;
  #kind: ApiResource | undefined;
  #columns: Columns | undefined;
  #showsNamespace = false;
  #hasRows = false;

  constructor(flags: TableFlags) {
    this.#flags = flags;
  }

  /** `event` is the type of the watch event, for --output-watch-events. A table with no rows gives no text. */
  format(kind: ApiResource, table: Table, event: string = 'ADDED'): string {
    const { allNamespaces, noHeaders } = this.#flags;
    // Once kubectl has shown the NAMESPACE column, it keeps it for kinds that have no namespace.
    this.#showsNamespace ||= allNamespaces === true && kind.namespaced;
    if (kind !== this.#kind) this.#columns = undefined;
    this.#kind = kind;
    if (table.rows.length === 0) return '';

    const columns = this.#columnsOf(kind, table, event);
    const hasHeading = this.#columns === undefined && noHeaders !== true;
    const gap = hasHeading && this.#hasRows ? '\n' : '';
    const rows = table.rows.map((row) => columns.map(([, cellOf]) => cellOf(row)));
    const text = (this.#columns ??= new Columns()).format(
      hasHeading ? [columns.map(([name]) => name.toUpperCase()), ...rows] : rows,
    );
    this.#hasRows = true;
    return gap + text;
  }

  #columnsOf(kind: ApiResource, table: Table, event: string): Column[] {
    const { output, showKind, showLabels, labelColumns = [], outputWatchEvents } = this.#flags;
    const named =
      showKind === true ? table.columns.findIndex(({ format, type }) => format === 'name' && type === 'string') : -1;
    const prefix = qualifiedName({ ...kind, metadata: {} });
    const own = table.columns.flatMap(({ name, priority = 0 }, index): Column[] =>
      priority > 0 && output?.name !== 'wide'
        ? []
        : [[name, ({ cells }) => (index === named ? prefix : '') + textOf(cells[index])]],
    );
    const only = (isShown: boolean | undefined, column: Column): Column[] => (isShown === true ? [column] : []);
    return [
      ...only(outputWatchEvents, ['event', () => event.padEnd('MODIFIED'.length)]),
      ...only(this.#showsNamespace, ['namespace', ({ object }) => object.metadata.namespace ?? '']),
      ...own,
      ...labelColumns.map((key): Column => [
        key.split('/').at(-1)!,
        ({ object }) => getOwn(object.metadata.labels, key) ?? '',
      ]),
      ...only(showLabels, ['labels', ({ object }) => pairsIn(object.metadata.labels).join(',') || '<none>']),
    ];
  }
}

/** A cell shows only the first line of a text. */
function textOf(cell: Json = null): string {
  return cell === null ? '' : goText(cell).replace(/[\f\n\r].*/s, '...');
}

/** Labels or annotations as `key=value`, sorted. */
export function pairsIn(pairs: Readonly<Record<string, string | undefined>> = {}): string[] {
  return Object.entries(pairs)
    .map(([key, value]) => `${key}=${value}`)
    .sort(compareBytewise);
}
