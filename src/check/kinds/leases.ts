import { atLeast, fields } from '../rules/combinators.js';
import type { Family } from './kind-rules.js';

export const LEASES: Family = {
  // A default server drops `strategy` and `preferredHolder`.
  'Lease.coordination.k8s.io': {
    validate: fields({ spec: fields({ leaseDurationSeconds: atLeast(1), leaseTransitions: atLeast(0) }) }),
  },
};
