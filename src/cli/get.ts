import type { ApiResource, Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import { NothingToSortBy, sorterBy } from '../operations/sort.js';
import { getTable, type Table } from '../operations/table.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { customColumns } from './custom-columns.js';
import { watchSelection, type WatchFlags } from './get-watch.js';
import { hasInput } from './input.js';
import { Printer } from './output.js';
import { hasPrintedError, printNote, printWarning } from './print.js';
import { runRaw } from './raw.js';
import { listOptionsOf, noneFound, readEach, readSelection } from './read-selection.js';
import { parseSelection, type Selection } from './select.js';
import { TablePrinter } from './table-printer.js';

interface GetFlags extends ConnectionFlags, WatchFlags {
  raw?: string;
  sortBy?: string;
  watch?: boolean;
}

export async function runGet(words: string[], flags: GetFlags): Promise<void> {
  const format = flags.output?.name || 'table';
  const isTable = format === 'table' || format === 'wide';
  const isWatch = flags.watch === true || flags.watchOnly === true;
  if (flags.raw !== undefined) {
    if (isWatch || hasInput(flags) || flags.selector)
      throw new KeelsonError('--raw cannot be combined with flags that select objects');
    return runRaw('GET', words, flags);
  }
  if (flags.showLabels === true && !isTable)
    throw new KeelsonError(`--show-labels cannot be combined with -o ${format}`);
  if (flags.outputWatchEvents === true && !isWatch) throw new KeelsonError('--output-watch-events needs --watch');
  const sort = flags.sortBy ? sorterBy(flags.sortBy) : undefined;
  const printer = new Printer(flags);
  const printColumns = format.startsWith('custom-columns') ? customColumns(flags) : undefined;
  const select = await parseSelection('get', words, flags);

  await withClient(flags, async (kube) => {
    const selection = await select(kube);
    if (isWatch) {
      if (sort !== undefined) printWarning('a watch is not sorted');
      return watchSelection(kube, selection, flags, isTable ? undefined : (printColumns ?? printer));
    }
    if (isTable) return printTables(kube, selection, flags, sort);

    const found = await readSelection(kube, selection, flags);
    const objects = sort?.(found, (object) => object) ?? found;
    const hasFailed = hasPrintedError();
    if (objects.length === 0 && (flags.ignoreNotFound === true || (hasFailed && selection.isSingle))) return;
    if (printColumns !== undefined) printColumns(objects);
    else if (selection.isSingle) printer.object(objects[0]!);
    else printer.list(objects, { resourceVersion: '' });
  });
}

async function printTables(
  kube: Client,
  selection: Selection,
  flags: GetFlags,
  sort: ReturnType<typeof sorterBy> | undefined,
): Promise<void> {
  const wholeObjects = sort !== undefined;
  const tables = await readEach<[ApiResource, Table]>(selection, flags, {
    one: async (object) => [
      await kube.resolve(object),
      await getTable(kube, object, { subresource: flags.subresource || undefined, wholeObjects }),
    ],
    all: async (kind) => [kind, await getTable(kube, kind, { ...listOptionsOf(flags), wholeObjects })],
  });
  const showKind = flags.showKind === true || new Set(tables.map(([kind]) => kind)).size > 1;
  const printer = new TablePrinter({ ...flags, showKind });
  for (const [kind, { columns, rows }] of joined(tables)) {
    try {
      printer.print(kind, { columns, rows: sort?.(rows, ({ object }) => object) ?? rows });
    } catch (error) {
      if (!(error instanceof NothingToSortBy)) throw error;
      // kubectl prints no table, and succeeds.
      return printWarning(error.message);
    }
  }
  if (!printer.hasPrinted && flags.ignoreNotFound !== true && !hasPrintedError())
    printNote(noneFound(kube, selection, flags));
}

/** Objects that were named in a row share a table if they share a kind. */
function joined(tables: [ApiResource, Table][]): [ApiResource, Table][] {
  const result: [ApiResource, Table][] = [];
  for (const [kind, table] of tables) {
    if (result.at(-1)?.[0] === kind) result.at(-1)![1].rows.push(...table.rows);
    else result.push([kind, table]);
  }
  return result;
}
