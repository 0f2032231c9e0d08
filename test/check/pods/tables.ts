// Tables of changes to a valid object, whose verdicts the shared server confirms.
import { test } from 'vitest';

import { fieldAt, formatFieldPath } from '../../../src/core/json/field-path.js';
import { applyMergePatch } from '../../../src/patch/merge-patch.js';
import { parse } from '../../../src/yaml/parse.js';
import { expectVerdict } from '../../support/verdicts.js';

const podSpec = { containers: [{ name: 'app', image: 'app:1' }] };
const template = { metadata: { labels: { app: 'web' } }, spec: podSpec };
const selecting = { selector: { matchLabels: { app: 'web' } }, template };
const jobSpec = { template: { spec: { ...podSpec, restartPolicy: 'Never' } } };

const objectOf = (apiVersion: string, kind: string, rest: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'web' },
  ...rest,
});

export const POD = objectOf('v1', 'Pod', { spec: { ...podSpec, serviceAccountName: 'web' } });
export const POD_TEMPLATE = objectOf('v1', 'PodTemplate', { template });
export const REPLICATION_CONTROLLER = objectOf('v1', 'ReplicationController', { spec: { template } });
export const REPLICA_SET = objectOf('apps/v1', 'ReplicaSet', { spec: selecting });
export const DEPLOYMENT = objectOf('apps/v1', 'Deployment', { spec: selecting });
export const DAEMON_SET = objectOf('apps/v1', 'DaemonSet', { spec: selecting });
export const STATEFUL_SET = objectOf('apps/v1', 'StatefulSet', { spec: selecting });
export const CONTROLLER_REVISION = objectOf('apps/v1', 'ControllerRevision', { data: { a: 1 }, revision: 1 });
export const JOB = objectOf('batch/v1', 'Job', { spec: jobSpec });
export const CRON_JOB = objectOf('batch/v1', 'CronJob', {
  spec: { schedule: '@daily', jobTemplate: { spec: jobSpec } },
});

export const long = (length: number) => 'x'.repeat(length);

/** A copy of the object, with fields in YAML merged into the mapping at a path such as `spec.containers.0`. */
export function changed(object, at: string, fields: string) {
  const copy = structuredClone({ object });
  const path = ['object', ...stepsOf(at)];
  const [holder, key] = [fieldAt(copy, path.slice(0, -1))!, path.at(-1)!];
  holder[key] = applyMergePatch(holder[key] ?? {}, parse(`{${fields}}`));
  return copy.object;
}

/**
 * Makes a test of each line. `FIELDS` is accepted, and `FIELDS => PATH` is refused at that path, which starts at `at`, or
 * with a slash at the object. `OLD -> NEW` in place of `FIELDS` is an update.
 */
export function verdicts(object, at: string, table: string) {
  for (const line of table.trim().split(/\s*\n\s*/)) {
    const [change, fault] = line.split(' => ');
    const [fields, oldFields] = change!.split(/ ?-> ?/).reverse();
    const old = oldFields === undefined ? undefined : changed(object, at, oldFields);
    const start = formatFieldPath(stepsOf(at));
    const path = fault?.startsWith('/') ? fault.slice(1) : fault && [start, fault].filter(Boolean).join('.');
    test.concurrent(`${object.kind}: ${line.slice(0, 200)}`, () =>
      expectVerdict(changed(object, at, fields!), path, { old }));
  }
}

function stepsOf(at: string) {
  return at
    .split('.')
    .filter(Boolean)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}
