import type { Client } from '../client/client.js';
import { findResource } from '../client/discovery/rest-mapper.js';
import { isUnknownKindError, KeelsonError, oneLine } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { splitApiVersion } from '../core/kind.js';
import { type AccessQuestion, canI, listPermissions, type Permission, whoAmI } from '../operations/access.js';
import { goText } from '../operations/go-text.js';
import { Columns } from './columns.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { print, printWarning } from './print.js';

interface CanIFlags extends ConnectionFlags {
  allNamespaces?: boolean;
  subresource?: string;
  quiet?: boolean;
  list?: boolean;
  noHeaders?: boolean;
}

export async function runCanI(words: string[], flags: CanIFlags): Promise<void> {
  if (flags.list === true) {
    if (words.length > 0 || flags.quiet === true || flags.allNamespaces === true || flags.subresource)
      throw new KeelsonError('--list cannot be combined with arguments, -q, -A or --subresource');
    return withClient(flags, (kube) => printPermissions(kube, flags));
  }
  const [verb, what, extra] = words;
  if (!verb || !what || extra !== undefined)
    throw new KeelsonError('can-i needs a verb, and then TYPE, TYPE/NAME or a path');
  const { allowed, reason, evaluationError } = await withClient(flags, async (kube) =>
    canI(kube, await actionOf(kube, verb, what, flags)),
  );
  if (flags.quiet !== true)
    print(`${allowed ? 'yes' : oneLine(['no', reason, evaluationError].filter(Boolean).join(' - '))}\n`);
  if (!allowed) process.exitCode = 1;
}

async function actionOf(kube: Client, verb: string, what: string, flags: CanIFlags): Promise<AccessQuestion> {
  if (what.startsWith('/')) {
    if (flags.subresource) throw new KeelsonError('a path has no --subresource');
    return { verb, path: what };
  }
  const [type = '', ...rest] = what.split('/');
  const common = {
    verb,
    name: rest.join('/'),
    subresource: flags.subresource,
    namespace: flags.allNamespaces === true ? '' : undefined,
  };
  // A rule may be about these, though no server lists them.
  if (['*', 'users', 'groups'].includes(type)) return { ...common, resource: type };
  try {
    const { apiVersion, plural } = findResource(await kube.discover(), type);
    return { ...common, resource: plural, group: splitApiVersion(apiVersion).group };
  } catch (error) {
    if (!isUnknownKindError(error)) throw error;
    printWarning(error.message);
    return { ...common, resource: type };
  }
}

async function printPermissions(kube: Client, { noHeaders }: CanIFlags): Promise<void> {
  const { permissions, incomplete } = await listPermissions(kube);
  if (incomplete !== undefined) printWarning(`the list may be incomplete: ${incomplete}`);
  const rowOf = ({ resource = '', group, path = '', name = '', verbs }: Permission): string[] => [
    resource.replace(/^[^/]+/, (plural) => (group ? `${plural}.${group}` : plural)),
    `[${path}]`,
    `[${name}]`,
    goText(verbs),
  ];
  const headings = noHeaders === true ? [] : [['Resources', 'Non-Resource URLs', 'Resource Names', 'Verbs']];
  new Columns().print([...headings, ...permissions.map(rowOf)]);
}

export async function runWhoAmI(flags: ConnectionFlags & OutputFlags): Promise<void> {
  const printer = new Printer(flags, { keepsOrder: true });
  const review = await withClient(flags, (kube) => whoAmI(kube));
  if (printer.format !== undefined) return printer.object(review);
  const { username = '', uid = '', groups, extra = {} } = review.status?.userInfo ?? {};
  const extras = Object.keys(extra)
    .sort(compareBytewise)
    .map((key) => [`Extra: ${key}`, goText(extra[key]!)]);
  const rows = [
    ['ATTRIBUTE', 'VALUE'],
    ['Username', username],
    ['UID', uid],
    ['Groups', groups ? goText(groups) : ''],
    ...extras,
  ];
  new Columns().print(rows.filter(([, value]) => value !== ''));
}
