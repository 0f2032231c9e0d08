import { test } from 'vitest';

import { stringify } from '../../src/entry/yaml.js';
import { expectProgramToRun } from '../support/client-node.js';
import { definition } from '../support/objects.js';

const properties = {
  port: { 'x-kubernetes-int-or-string': true },
  mode: { type: 'string', enum: ['a', 'b'], default: 'a' },
  free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  names: { type: 'array', items: { type: 'string', default: 'x' }, 'x-kubernetes-list-type': 'set' },
};

test.each(['current', 'v0'])('a program for %s compiles, and runs from ESM, CommonJS and Jest', async (entry) => {
  await expectProgramToRun(entry, stringify(definition('Filter', 'proxy.example', { type: 'object', properties })));
});
