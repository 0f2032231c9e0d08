import { getOwn } from '../../core/json/data.js';
import { groupKindOf, type Kind } from '../../core/kind.js';
import { CONFIGURATION } from './configuration.js';
import { CRDS } from './crds/crds.js';
import type { Family, KindRules } from './kind-rules.js';

const KINDS: Family = {
  ...CONFIGURATION,
  ...CRDS,
};

export function rulesOfKind(named: Kind<unknown, unknown>): KindRules | undefined {
  return getOwn(KINDS, `${named.apiVersion} ${named.kind}`) ?? getOwn(KINDS, groupKindOf(named));
}
