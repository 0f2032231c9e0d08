import type { Client } from '../client/client.js';
import { AbortScope } from '../core/async/abort.js';
import { KeelsonError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { stringifyGoJson } from '../core/json/stringify-json.js';
import type { KubeObject } from '../core/object.js';
import { rowIn, TableForm } from '../operations/table.js';
import { ListWatch } from '../watch/reflector/list-watch.js';
import { Reflector } from '../watch/reflector/reflector.js';
import { keyOf, Store } from '../watch/reflector/store.js';
import { Printer } from './output.js';
import { outputDrained, print, printWarning } from './print.js';
import { listOptionsOf } from './read-selection.js';
import { type SelectFlags, type Selection } from './select.js';
import { type TableFlags, TablePrinter } from './table-printer.js';

export interface WatchFlags extends SelectFlags, TableFlags {
  watchOnly?: boolean;
  requestTimeout?: number;
}

type Sink = Printer | ((objects: readonly object[]) => void);

/**
 * Prints what exists and then each change, as a table unless there is a `sink`. kubectl's watch ends with its request,
 * so `--request-timeout` ends this one, which would otherwise connect again for good.
 */
export async function watchSelection(
  kube: Client,
  { named, kinds }: Selection,
  flags: WatchFlags,
  sink: Sink | undefined,
): Promise<void> {
  const [target, other] = [...named, ...kinds];
  if (target === undefined || other !== undefined) throw new KeelsonError('--watch takes one type, or one object');
  if (flags.subresource) throw new KeelsonError('a subresource cannot be watched');
  const kind = await kube.resolve(target);
  // The watch would wait for an object that does not exist.
  if (named[0] !== undefined && flags.ignoreNotFound !== true) await kube.get(named[0]);

  const form = sink === undefined ? new TableForm(false) : undefined;
  const tables = new TablePrinter(flags);
  const show = (type: string, objects: KubeObject[]): void => {
    if (sink === undefined) tables.print(kind, { columns: form!.columns, rows: objects.map(rowIn) }, type);
    else for (const object of objects) printEvent(sink, type, object, flags);
  };
  const scope = new AbortScope();
  const options = {
    ...listOptionsOf(flags),
    signal: scope.signal,
    onError: ({ message }: Error) => printWarning(message),
    withoutWatch: 'list-then-throw' as const,
  };
  const reflector = new Reflector(new ListWatch(kube, target, options, form), new Store((object) => object), options);
  let isFirst = true;
  try {
    for await (const { changes } of reflector.updates()) {
      if (isFirst) {
        scope.abortAfter(flags.requestTimeout ?? Infinity, () => new KeelsonError('the time is up'));
        const entries = changes.map(({ entry }) => entry).sort((a, b) => compareBytewise(keyOf(a), keyOf(b)));
        if (flags.watchOnly !== true)
          show(
            'ADDED',
            entries.map(({ object }) => object),
          );
      } else for (const { type, entry } of changes) show(type, [entry.object]);
      isFirst = false;
      if (!(await outputDrained())) return;
    }
  } catch (error) {
    if (!scope.signal.aborted) throw error;
  } finally {
    scope.abort();
    scope.release();
  }
}

function printEvent(sink: Sink, type: string, object: KubeObject, { outputWatchEvents }: WatchFlags): void {
  if (!(sink instanceof Printer)) sink([outputWatchEvents === true ? { type, object } : object]);
  else if (outputWatchEvents !== true || sink.format === 'name') sink.object(object);
  else if (sink.format !== 'json') sink.document({ type, object });
  else print(`{"type":"${type}","object":${stringifyGoJson(object)}}\n`);
}
