import { makeConfigMap } from '../../../operations/config-objects.js';
import { appendHash, type DataFlags, dataSources, sourcesOf } from '../../flags/data.js';
import type { Verb } from '../../verb.js';
import { type CreateOneFlags, createsOne } from './create-one.js';

export function defineConfigMap(verb: Verb): void {
  createsOne(verb, (naming, flags: CreateOneFlags & DataFlags) => makeConfigMap({ ...naming, ...sourcesOf(flags) }))
    .flags(appendHash(), dataSources())
    .examples('create configmap settings --from-file=conf/ --from-literal=mode=fast');
}
