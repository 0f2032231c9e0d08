import type { Client } from '../../../client/client.js';
import { findResource } from '../../../client/discovery/rest-mapper.js';
import { isUnknownKindError, KeelsonError, oneLine } from '../../../core/errors.js';
import { compareBytewise } from '../../../core/json/data.js';
import { splitApiVersion } from '../../../core/kind.js';
import { type AccessQuestion, canI, listPermissions, type Permission, whoAmI } from '../../../operations/access.js';
import { goText } from '../../../operations/go-text.js';
import { withClient } from '../../connect.js';
import { noHeaders, subresource } from '../../flags/common.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { type OutputFlags, printing } from '../../flags/output.js';
import { allNamespaces } from '../../flags/selection.js';
import { formatColumns } from '../../printers/columns.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface CanIFlags extends ConnectionFlags {
  allNamespaces?: boolean;
  subresource?: string;
  quiet?: boolean;
  list?: boolean;
  noHeaders?: boolean;
}

export function define(verb: Verb): void {
  verb.examples('auth can-i create deployments', 'auth whoami');
  verb
    .subcommand('can-i', 'say whether the user may do something; exits with 0 for yes and 1 for no')
    .flags(allNamespaces(), subresource(), noHeaders())
    .argument('[words...]', 'a verb, and then TYPE, TYPE/NAME or a path')
    .option('-q, --quiet', 'print nothing')
    .option('--list', 'list all that the user may do')
    .examples('auth can-i get secret/db --as=ci', 'auth can-i --list -n shop')
    .handler(runCanI);
  verb
    .subcommand('whoami', 'print who the server takes the user for')
    .flags(printing())
    .examples('auth whoami -o yaml')
    .handler(runWhoAmI);
}

async function runCanI(flags: CanIFlags, words: string[]): Promise<void> {
  if (flags.list === true) {
    if (words.length > 0 || flags.quiet === true || flags.allNamespaces === true || flags.subresource)
      throw new KeelsonError('--list cannot be combined with arguments, -q, -A or --subresource');
    return withClient(flags, (kube) => printPermissions(kube, flags));
  }
  const [verb, what, extra] = words;
  if (!verb || !what || extra !== undefined)
    throw new KeelsonError('can-i needs a verb, and then TYPE, TYPE/NAME or a path');
  const { allowed, reason, evaluationError } = await withClient(flags, async (kube) =>
    canI(kube, await questionOf(kube, verb, what, flags)),
  );
  if (flags.quiet !== true)
    print(`${allowed ? 'yes' : oneLine(['no', reason, evaluationError].filter(Boolean).join(' - '))}\n`);
  if (!allowed) process.exitCode = 1;
}

async function questionOf(kube: Client, verb: string, what: string, flags: CanIFlags): Promise<AccessQuestion> {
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
  // An RBAC rule may name these, though discovery lists none of them.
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
  print(formatColumns([...headings, ...permissions.map(rowOf)]));
}

async function runWhoAmI(flags: ConnectionFlags & OutputFlags): Promise<void> {
  const printer = new ObjectPrinter(flags, { keepsOrder: true });
  const review = await withClient(flags, (kube) => whoAmI(kube));
  if (printer.format !== undefined) return print(printer.formatObject(review));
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
  print(formatColumns(rows.filter(([, value]) => value !== '')));
}
