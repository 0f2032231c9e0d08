import { type Family, formatFamilies, type Histogram } from '../endpoints/prometheus.js';
import type { Controller } from './controller.js';

type Row = [name: string, type: Family['type'], help: string, read: (controller: Controller) => number | Histogram];

// The names and labels are controller-runtime's, so that its dashboards and alerts work.
const OF_CONTROLLERS: Row[] = [
  ['reconcile_errors_total', 'counter', 'Reconciles that failed.', ({ tally }) => tally.results.error],
  ['terminal_reconcile_errors_total', 'counter', 'Failures that were not retried.', ({ tally }) => tally.terminal],
  ['reconcile_timeouts_total', 'counter', 'Reconciles that ran out of time.', ({ tally }) => tally.timeouts],
  ['reconcile_time_seconds', 'histogram', 'How long reconciles took.', ({ tally }) => tally.seconds],
  ['max_concurrent_reconciles', 'gauge', 'How many reconciles may run at once.', ({ concurrency }) => concurrency],
  ['active_workers', 'gauge', 'Reconciles that are running.', (controller) => ages(controller).length],
];

const OF_QUEUES: Row[] = [
  ['depth', 'gauge', 'Objects in line.', ({ queue }) => queue.counts.depth],
  ['adds_total', 'counter', 'Times that an object got in line.', ({ queue }) => queue.counts.adds],
  ['retries_total', 'counter', 'Times that an object was set to run again later.', ({ queue }) => queue.counts.retries],
  ['queue_duration_seconds', 'histogram', 'How long objects were in line.', ({ queue }) => queue.waitSeconds],
  ['work_duration_seconds', 'histogram', 'How long objects were worked on.', ({ queue }) => queue.workSeconds],
  [
    'unfinished_work_seconds',
    'gauge',
    'The ages of the running reconciles, added up.',
    (controller) => ages(controller).reduce((sum, age) => sum + age, 0),
  ],
  [
    'longest_running_processor_seconds',
    'gauge',
    'The age of the oldest running reconcile.',
    (controller) => ages(controller)[0] ?? 0,
  ],
];

/** The metrics of some controllers, and of their election if they have one, in Prometheus's text format. */
export function metricsOf(controllers: readonly Controller[], election?: { name: string; isLeader: boolean }): string {
  const tabled = (prefix: string, rows: Row[], labels: string[]): Family[] =>
    rows.map(([name, type, help, read]) => ({
      name: `${prefix}_${name}`,
      type,
      help,
      samples: controllers.map((each) => [Object.fromEntries(labels.map((label) => [label, each.name])), read(each)]),
    }));
  const results: Family = {
    name: 'controller_runtime_reconcile_total',
    type: 'counter',
    help: 'Reconciles, by how they ended.',
    samples: controllers.flatMap(({ name, tally }) =>
      Object.entries(tally.results).map(([result, count]): Family['samples'][0] => [
        { controller: name, result },
        count,
      ]),
    ),
  };
  const leadership: Family = {
    name: 'leader_election_master_status',
    type: 'gauge',
    help: 'Whether this replica holds the Lease.',
    samples: election === undefined ? [] : [[{ name: election.name }, Number(election.isLeader)]],
  };
  return formatFamilies([
    results,
    ...tabled('controller_runtime', OF_CONTROLLERS, ['controller']),
    ...tabled('workqueue', OF_QUEUES, ['controller', 'name']),
    leadership,
  ]);
}

/** How many seconds each running reconcile has taken so far, the longest first. */
function ages({ queue }: Controller): number[] {
  return queue.running().map(({ seconds }) => seconds);
}
