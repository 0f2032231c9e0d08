import type { Verb } from '../../verb.js';
import { createsOne } from './create-one.js';

export function defineNamespace(verb: Verb): void {
  createsOne(verb, ({ name }) => ({
    kind: 'Namespace',
    apiVersion: 'v1',
    metadata: { name },
    spec: {},
    status: {},
  })).examples('create namespace shop');
}
