import type { ApiResource } from '../../../client/client.js';
import { pluralName } from '../../../client/discovery/rest-mapper.js';
import { splitApiVersion } from '../../../core/kind.js';
import { listApiResources } from '../../../operations/discovery.js';
import { withClient } from '../../connect.js';
import { noHeaders } from '../../flags/common.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { output, type OutputFlags } from '../../flags/output.js';
import { collectList, oneOf } from '../../flags/values.js';
import { formatColumns } from '../../printers/columns.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface ResourceFlags extends ConnectionFlags, OutputFlags {
  apiGroup?: string;
  namespaced?: boolean;
  verbs?: string[];
  categories?: string[];
  sortBy?: 'name' | 'kind';
  noHeaders?: boolean;
}

export function define(verb: Verb): void {
  verb
    .flags(output('wide', 'name', 'json', 'yaml'), noHeaders())
    .option('--api-group <group>', 'only those of this group')
    .option('--namespaced', 'only those that have a namespace, or with =false, that have none')
    .option('--verbs <verbs>', 'only those that take all of these verbs', collectList)
    .option('--categories <names>', 'only those in all of these categories', collectList)
    .option('--sort-by <field>', 'name or kind (default: the group)', oneOf(['name', 'kind']))
    .examples('api-resources --verbs=list --namespaced -o name')
    .handler(runApiResources);
}

async function runApiResources(flags: ResourceFlags): Promise<void> {
  const { apiGroup: group, namespaced, verbs, categories, sortBy } = flags;
  const resources = await withClient(flags, (kube) =>
    listApiResources(kube, { group, namespaced, verbs, categories, sortBy }),
  );
  print(formatResources(resources, flags));
}

function formatResources(resources: ApiResource[], flags: ResourceFlags): string {
  const format = flags.output?.name;
  if (format === 'name') return resources.map((each) => `${pluralName(each)}\n`).join('');
  if (format === 'json' || format === 'yaml') {
    const list = { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: '', resources: resources.map(asListed) };
    return new ObjectPrinter(flags, { keepsOrder: true }).formatDocument(list);
  }
  const rows = [
    ...(flags.noHeaders === true ? [] : ['NAME SHORTNAMES APIVERSION NAMESPACED KIND VERBS CATEGORIES'.split(' ')]),
    ...resources.map((each) =>
      [each.plural, each.shortNames, each.apiVersion, each.namespaced, each.kind, each.verbs, each.categories].map(
        String,
      ),
    ),
  ];
  return formatColumns(rows.map((row) => (format === 'wide' ? row : row.slice(0, 5))));
}

/** A resource as an entry of an `APIResourceList`. */
function asListed(resource: ApiResource): object {
  const { plural: name, singular: singularName, namespaced, kind, verbs } = resource;
  const { group, version } = splitApiVersion(resource.apiVersion);
  const [shortNames, categories] = [resource.shortNames, resource.categories].map((list) =>
    list.length > 0 ? list : undefined,
  );
  return { name, singularName, namespaced, group: group || undefined, version, kind, verbs, shortNames, categories };
}
