// APIServices.
import type { Field } from '../field.js';
import { portNumber } from '../rules/addresses.js';
import { between, fields, required, unlessEmpty } from '../rules/combinators.js';
import { DNS_1035_LABEL, dnsSubdomain, hasFormat, PATH_SEGMENT } from '../rules/formats.js';
import type { Family } from './kind-rules.js';

export const AGGREGATION: Family = {
  'APIService.apiregistration.k8s.io': {
    isClusterScoped: true,
    name: PATH_SEGMENT,
    validate: fields({
      spec: fields(
        {
          group: unlessEmpty(dnsSubdomain),
          version: required(hasFormat(DNS_1035_LABEL)),
          groupPriorityMinimum: between(1, 20_000),
          versionPriority: between(1, 1000),
          service: fields({ namespace: required(), name: required(), port: portNumber }),
        },
        checkName,
        checkTls,
      ),
    }),
  },
};

function checkName(spec: Field): void {
  const [metadata, group, version] = [spec.root.at('metadata'), spec.at('group'), spec.at('version')];
  if (group.isEmpty && version.text !== 'v1') return group.refuse('is required');
  if (metadata.at('name').isEmpty) return metadata.at('name').refuse('is required: it cannot be a generated one');
  for (const name of [metadata.at('name'), metadata.at('generateName')]) {
    if (!name.isEmpty && name.text !== `${version.text}.${group.text}`)
      name.refuse(`must be spec.version and spec.group with a dot between: ${version.quoted} and ${group.quoted}`);
  }
}

function checkTls(spec: Field): void {
  const given = [spec.at('caBundle'), spec.at('insecureSkipTLSVerify')].filter(({ isEmpty }) => !isEmpty);
  if (!spec.at('service').isSet)
    for (const field of given) field.given(spec.at('service')).refuse('may only be set beside service');
  else given[1]?.refuse('may not be true beside caBundle');
}
