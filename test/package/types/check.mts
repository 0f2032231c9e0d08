import { check, type Finding, type Severity } from 'keelson/check';
import { ConfigMap } from 'keelson/kinds/core/v1';
import { build, findKustomizations } from 'keelson/kustomize';

import { exactly } from './exactly.mjs';

const built = await build(findKustomizations('.')[0]);
const findings = await check(built, {
  schemas: built,
  against: [ConfigMap({ metadata: { name: 'a' } })],
  ignore: ['no-schema'],
});
exactly<Finding[]>()(findings);
exactly<Severity>()(findings[0].severity);

// @ts-expect-error: there is no such rule
await check(built, { ignore: ['no-shema'] });
// @ts-expect-error: as a number, 1.30 would be 1.3
await check(built, { kubeVersion: 1.3 });
