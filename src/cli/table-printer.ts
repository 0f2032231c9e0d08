import type { ApiResource } from '../client/client.js';
import { compareBytewise, getOwn, type Json } from '../core/json/data.js';
import { qualifiedName } from '../core/kind.js';
import { goText } from '../operations/go-text.js';
import type { Table, TableRow } from '../operations/table.js';
import { Columns } from './columns.js';
import type { OutputFlags } from './output.js';
import { print } from './print.js';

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

/** Prints the server's tables. Rows go on under the last heading, for as long as the kind stays the same. */
export class TablePrinter {
  readonly #flags: TableFlags;
  #kind: ApiResource | undefined;
  #columns: Columns | undefined;
  #showsNamespace = false;
  hasPrinted = false;

  constructor(flags: TableFlags) {
    this.#flags = flags;
  }

  /** `event` is what befell the rows, in a watch. */
  print(kind: ApiResource, table: Table, event: string = 'ADDED'): void {
    const { allNamespaces, noHeaders } = this.#flags;
    // Once kubectl has this column, it keeps it for kinds that have no namespace.
    this.#showsNamespace ||= allNamespaces === true && kind.namespaced;
    if (kind !== this.#kind) this.#columns = undefined;
    this.#kind = kind;
    if (table.rows.length === 0) return;

    const columns = this.#columnsOf(kind, table, event);
    const hasHeading = this.#columns === undefined && noHeaders !== true;
    if (hasHeading && this.hasPrinted) print('\n');
    const rows = table.rows.map((row) => columns.map(([, cellOf]) => cellOf(row)));
    (this.#columns ??= new Columns()).print(hasHeading ? [columns.map(([name]) => name.toUpperCase()), ...rows] : rows);
    this.hasPrinted = true;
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

/** A text ends at its first line. */
function textOf(cell: Json = null): string {
  return cell === null ? '' : goText(cell).replace(/[\f\n\r].*/s, '...');
}

/** Labels or annotations as `key=value`, in order. */
export function pairsIn(pairs: Readonly<Record<string, string | undefined>> = {}): string[] {
  return Object.entries(pairs)
    .map(([key, value]) => `${key}=${value}`)
    .sort(compareBytewise);
}
