import { describe, expect, test } from 'vitest';

import { ConfigMap, deployment, Lease, named } from '../support/objects.js';
import { expectVerdict } from '../support/verdicts.js';

const configMap = (fields) => named(ConfigMap, 'a', fields);
const lease = (spec) => named(Lease, 'a', { spec });
const withSpec = (spec) => deployment('a', undefined, spec);
const withContainer = (fields) => deployment('a', [{ name: 'app', image: 'app', ...fields }]);
const CONTAINER = 'spec.template.spec.containers[0]';

/** Each of `accepted` and `refused` is put at `path` by `make`. */
function values(title, make, path, accepted, refused) {
  describe(title, () => {
    test.for(accepted.map((value) => [value]))('accepts %o', ([value]) => expectVerdict(make(value), undefined));
    test.for(refused.map((value) => [value]))('refuses %o', ([value]) => expectVerdict(make(value), path));
  });
}

values('a string', (a) => configMap({ data: { a } }), 'data.a', ['', null], [1, true, [], {}]);
values('a boolean', (immutable) => configMap({ immutable }), 'immutable', [false, null], ['true', 0]);
values('a mapping', (data) => configMap({ data }), 'data', [{}, null], [[], '', 0]);
values('a list', (args) => withContainer({ args }), `${CONTAINER}.args`, [[], [null], null], [{}, 'a']);
values(
  'a 32-bit integer',
  (replicas) => withSpec({ replicas }),
  'spec.replicas',
  [0, 2 ** 31 - 1, null],
  [2 ** 31, 1.5, '1'],
);
values(
  'a 64-bit integer',
  (generation) => configMap({ metadata: { generation } }),
  'metadata.generation',
  [2 ** 31, 2n ** 63n - 1n],
  [2n ** 63n, 1e21],
);
values(
  'an integer or a string',
  (maxSurge) => withSpec({ strategy: { rollingUpdate: { maxSurge } } }),
  'spec.strategy.rollingUpdate.maxSurge',
  [1, '10%', null],
  [1.5, 2 ** 31, true, {}],
);
values(
  'a quantity',
  (cpu) => withContainer({ resources: { limits: { cpu } } }),
  `${CONTAINER}.resources.limits.cpu`,
  [1, 0.5, 1e21, '1e3', '+1', '.5', '5.', ' 1 ', 'Gi', '.', '+', '1n', '1E', '1E+2', null],
  ['', ' ', '1 Gi', '1K', '1gi', '1GB', '1e', '1e1.5', '1.2.3', '0x10', '1\n', '\t1', true, [], {}],
);
values(
  'bytes',
  (a) => configMap({ binaryData: { a } }),
  'binaryData.a',
  ['', 'YQ==', 'YR==', 'Y\nQ==\r\n', [0, 255], null],
  ['YQ', 'YQ=', 'Y===', 'YQ==YQ==', 'Y Q==', '-_-_', 1, [256], ['a']],
);
values(
  'a time',
  (creationTimestamp) => configMap({ metadata: { creationTimestamp } }),
  'metadata.creationTimestamp',
  ['2024-02-29T00:00:00Z', '2025-01-01T1:00:00,5+24:00', null],
  ['', '2025-02-29T00:00:00Z', '2025-01-00T00:00:00Z', '2025-01-01', '2025-01-01t00:00:00z', '2025-01-01T00:00:60Z', 0],
);
values(
  'a time in microseconds',
  (renewTime) => lease({ renewTime }),
  'spec.renewTime',
  ['2025-01-01T00:00:00.000000Z'],
  ['2025-01-01T00:00:00Z', '2025-01-01T00:00:00.000Z'],
);

describe('unknown fields', () => {
  test.each([
    ['at the top', configMap({ spec: {} }), 'spec'],
    ['with a null value', configMap({ spec: null }), 'spec'],
    ['in another case', configMap({ Data: {} }), 'Data'],
    ['named as a property of every object', configMap({ constructor: 1 }), 'constructor'],
    ['in a status, which the server would drop', { ...withSpec({}), status: { ready: 1 } }, 'status.ready'],
    ['in free-form data', configMap({ metadata: { managedFields: [{ fieldsV1: { any: 1 } }] } }), undefined],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test('name the nearest field', async () => {
    const findings = await expectVerdict(withSpec({ replica: 1 }), 'spec.replica');
    expect(findings[0]).toMatchObject({ rule: 'unknown-field', message: expect.stringContaining('"replicas"') });
  });
});
