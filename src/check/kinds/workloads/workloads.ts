import type { Family } from '../kind-rules.js';
import { CRON_JOBS } from './cron-job.js';
import { JOBS } from './job.js';
import { REPLICAS } from './replicas.js';
import { STATEFUL_SETS } from './stateful-set.js';

export const WORKLOADS: Family = { ...REPLICAS, ...STATEFUL_SETS, ...JOBS, ...CRON_JOBS };
