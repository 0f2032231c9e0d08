import type { Client } from '../client/client.js';
import type { ListOptions } from '../client/options.js';
import { nameOf, namespaceOf, objectPath, type Target } from '../client/requests/paths.js';
import { checkSubresource } from '../client/verbs/subresources.js';
import { AbortScope } from '../core/async/abort.js';
import type { Json } from '../core/json/data.js';
import type { Kind } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { type Form, ListWatch } from '../watch/reflector/list-watch.js';

/** Objects as the server sums them up for people, with a custom kind's printer columns. */
export interface Table {
  columns: TableColumn[];
  rows: TableRow[];
}

/** One column of a `Table`. */
export interface TableColumn {
  name: string;
  /** Such as `string`, `integer` or `date`. */
  type: string;
  /** `name` marks the column that names the object. */
  format?: string;
  description?: string;
  /** Above 0 for what only `-o wide` shows. */
  priority?: number;
}

/** One row of a `Table`. */
export interface TableRow {
  /** One for each column. */
  cells: Json[];
  /** Only its metadata, unless `wholeObjects` was asked for. */
  object: KubeObject;
}

/** What `getTable` takes. */
export interface TableOptions extends Omit<ListOptions, 'metadataOnly'> {
  /** Gives the row of this one object. */
  name?: string | undefined;
  /** Of the one object, such as `scale`. */
  subresource?: string | undefined;
  /** Has the server send each row's whole object. */
  wholeObjects?: boolean | undefined;
}

const COMMON = ['namespace', 'wholeObjects', 'signal', 'timeoutMs'];

/**
 * Reads the table that `get` prints, for a kind or for one object.
 *
 * @example
 * const { columns, rows } = await getTable(kube, Pod, { labelSelector: 'app=web' });
 */
export async function getTable(kube: Client, kind: Kind<unknown, unknown>, options: TableOptions = {}): Promise<Table> {
  const target: Target = kind;
  const isNamed = (options.name ?? target.metadata?.name) !== undefined;
  const own = isNamed ? ['name', 'subresource'] : ['allNamespaces', 'labelSelector', 'fieldSelector', 'pageSize'];
  checkOptions(`getTable for ${isNamed ? 'one object' : 'a kind'}`, options, [...COMMON, ...own]);
  const form = new TableForm(options.wholeObjects === true);
  const rows = await (isNamed ? readOne : readAll)(kube, target, options, form);
  return { columns: form.columns, rows };
}

async function readOne(kube: Client, target: Target, options: TableOptions, form: TableForm): Promise<TableRow[]> {
  const { subresource, signal, timeoutMs } = options;
  checkSubresource(subresource, false);
  const resource = await kube.resolve(target, { signal, timeoutMs });
  const path = objectPath(resource, namespaceOf(target, options, kube.namespace), nameOf(target, options), subresource);
  const reply = await kube.request<KubeObject>({ path, query: form.query, accept: form.accept, signal, timeoutMs });
  return form.objectsIn(reply).map(rowIn);
}

async function readAll(kube: Client, target: Target, options: TableOptions, form: TableForm): Promise<TableRow[]> {
  const scope = new AbortScope(options.signal);
  try {
    return (await new ListWatch(kube, target, options, form).list(scope.signal, rowIn)).items;
  } finally {
    scope.release();
  }
}

/** Has lists and watches come as tables. Each row travels as a stand-in for its object, which `rowIn` opens. */
export class TableForm implements Form {
  readonly accept: string = 'application/json;as=Table;v=v1;g=meta.k8s.io,application/json';
  readonly query: Form['query'];
  /** Those of the latest reply that had any. A server that makes no tables leaves them as they start. */
  columns: TableColumn[] = [
    { name: 'Name', type: 'string', format: 'name' },
    { name: 'Age', type: 'date' },
  ];

  constructor(wantsWholeObjects: boolean) {
    this.query = { includeObject: wantsWholeObjects ? 'Object' : undefined };
  }

  objectsIn(reply: KubeObject): KubeObject[] {
    if (reply.kind !== 'Table' || !reply.apiVersion.startsWith('meta.k8s.io/')) {
      const objects = reply.metadata.name === undefined ? ((reply['items'] ?? []) as KubeObject[]) : [reply];
      return objects.map((object) => standIn({ cells: [object.metadata.name, ageOf(object)], object }));
    }
    const { columnDefinitions, rows } = reply as { columnDefinitions?: TableColumn[] | null; rows?: TableRow[] | null };
    if (columnDefinitions?.length) this.columns = columnDefinitions;
    return (rows ?? []).map(({ cells, object }) => standIn({ cells, object }));
  }
}

function standIn(row: TableRow): KubeObject {
  return { apiVersion: 'meta.k8s.io/v1', kind: 'TableRow', metadata: row.object.metadata, row };
}

export function rowIn(standingIn: KubeObject): TableRow {
  return standingIn['row'] as TableRow;
}

const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86_400, y: 31_536_000 };
type Unit = keyof typeof SECONDS_IN;

/** Below so many of a unit, the server gives an age in that unit, and the rest in a smaller one. */
const AGES: [below: number, unit: Unit, rest?: Unit][] = [
  [120, 's'],
  [10, 'm', 's'],
  [180, 'm'],
  [8, 'h', 'm'],
  [48, 'h'],
  [8, 'd', 'h'],
  [730, 'd'],
  [8, 'y', 'd'],
  [Infinity, 'y'],
];

function ageOf({ metadata }: KubeObject): string {
  const seconds = Math.max((Date.now() - Date.parse(metadata.creationTimestamp)) / 1000, 0);
  const [, unit, rest] = AGES.find(([below, each]) => seconds < below * SECONDS_IN[each]) ?? [];
  if (unit === undefined) return '<unknown>';
  const remainder = rest === undefined ? 0 : Math.floor((seconds % SECONDS_IN[unit]) / SECONDS_IN[rest]);
  return `${Math.floor(seconds / SECONDS_IN[unit])}${unit}${remainder === 0 ? '' : `${remainder}${rest}`}`;
}
