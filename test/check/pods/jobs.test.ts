import { describe } from 'vitest';

import { changed, CRON_JOB, JOB, long, verdicts } from './tables.js';

const INDEXED = changed(JOB, 'spec', 'completionMode: Indexed, completions: 10');

describe('Jobs', () => {
  verdicts(
    JOB,
    'spec',
    `
    parallelism: 0, completions: 0, activeDeadlineSeconds: 0, template: {spec: {activeDeadlineSeconds: 1}}
    backoffLimit: -1 => backoffLimit
    ttlSecondsAfterFinished: -1 => ttlSecondsAfterFinished
    template: {spec: {restartPolicy: null}} => template.spec.restartPolicy
    completionMode: '' => completionMode
    podReplacementPolicy: Never => podReplacementPolicy
    managedBy: example.com/a/b
    managedBy: mine => managedBy
    managedBy: example.com/${long(52)} => managedBy
    backoffLimitPerIndex: 1 => backoffLimitPerIndex
    successPolicy: {rules: [{succeededCount: 1}]} => successPolicy
  `,
  );
  verdicts(
    JOB,
    '',
    `
    metadata: {name: ${long(64)}} => metadata.name
    metadata: {name: ${long(64)}}, spec: {manualSelector: true, selector: {}}
    metadata: {name: null, generateName: ${long(64)}}
  `,
  );
});

describe("a Job's selector", () => {
  const labelled = 'selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}}';
  verdicts(
    JOB,
    'spec',
    `
    ${labelled} => selector
    ${labelled}, manualSelector: true
    selector: {matchLabels: {job-name: web}}, template: {metadata: {labels: {job-name: web}}}
    template: {metadata: {labels: {job-name: other}}} => template.metadata.labels.job-name
    template: {metadata: {labels: {controller-uid: a}}} => template.metadata.labels.controller-uid
    manualSelector: true => selector
    manualSelector: true, selector: {matchLabels: {a: b}} => template.metadata.labels
  `,
  );
});

describe('Indexed Jobs', () => {
  verdicts(
    INDEXED,
    'spec',
    `
    completions: null
    completions: null, parallelism: 2 => completions
    parallelism: 100001 => parallelism
    maxFailedIndexes: 1 => maxFailedIndexes
    backoffLimitPerIndex: 1, maxFailedIndexes: 10, template: {spec: {restartPolicy: OnFailure}}
    backoffLimitPerIndex: 1, maxFailedIndexes: 11 => maxFailedIndexes
    backoffLimitPerIndex: 1, completions: 100001 => maxFailedIndexes
    backoffLimitPerIndex: 1, completions: 100001, maxFailedIndexes: 1, parallelism: 10001 => parallelism
    successPolicy: {} => successPolicy.rules
    successPolicy: {rules: [{}]} => successPolicy.rules[0]
    successPolicy: {rules: [{succeededIndexes: '0,2-4,9', succeededCount: 5}, {succeededIndexes: ''}]}
    successPolicy: {rules: [{succeededIndexes: '0,2-4', succeededCount: 5}]} => successPolicy.rules[0].succeededCount
    successPolicy: {rules: [{succeededCount: 11}]} => successPolicy.rules[0].succeededCount
    successPolicy: {rules: [{succeededIndexes: '10'}]} => successPolicy.rules[0].succeededIndexes
    successPolicy: {rules: [{succeededIndexes: '2-2'}]} => successPolicy.rules[0].succeededIndexes
    successPolicy: {rules: [{succeededIndexes: '1-3,3'}]} => successPolicy.rules[0].succeededIndexes
  `,
  );
  verdicts(
    INDEXED,
    'metadata',
    `
    name: ${long(61)}
    name: ${long(62)} => name
    name: a.b => name
    name: null, generateName: a.b => generateName
  `,
  );
});

describe('failure policies', () => {
  const failing = changed(
    JOB,
    'spec',
    'podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}',
  );
  verdicts(
    failing,
    'spec.podFailurePolicy.rules.0',
    `
    action: Retry => action
    action: FailIndex => action
    onExitCodes: {containerName: app, operator: NotIn, values: [-1, 0]}
    onExitCodes: {containerName: other} => onExitCodes.containerName
    onExitCodes: {values: [0]} => onExitCodes.values[0]
    onExitCodes: {values: [2, 1]} => onExitCodes.values[1]
    onExitCodes: {values: []} => onExitCodes.values
    onExitCodes: null => /spec.podFailurePolicy.rules[0]
    onPodConditions: [{type: A}] => /spec.podFailurePolicy.rules[0]
    onExitCodes: null, onPodConditions: [{type: DisruptionTarget}]
    onExitCodes: null, onPodConditions: [{type: A, status: 'true'}] => onPodConditions[0].status
  `,
  );
  verdicts(
    failing,
    'spec',
    `
    podReplacementPolicy: TerminatingOrFailed => podReplacementPolicy
    template: {spec: {restartPolicy: OnFailure}} => template.spec.restartPolicy
  `,
  );
});

describe('CronJobs', () => {
  verdicts(
    CRON_JOB,
    'spec',
    `
    concurrencyPolicy: Skip => concurrencyPolicy
    startingDeadlineSeconds: -1 => startingDeadlineSeconds
    failedJobsHistoryLimit: -1 => failedJobsHistoryLimit
    jobTemplate: {metadata: {labels: {a b: c}}, spec: {manualSelector: false}}
    jobTemplate: {spec: {selector: {}}} => jobTemplate.spec.selector
    jobTemplate: {spec: {manualSelector: true}} => jobTemplate.spec.manualSelector
    jobTemplate: {spec: {completionMode: Indexed}} => jobTemplate.spec.completions
    jobTemplate: {spec: {managedBy: mine}} => jobTemplate.spec.managedBy
    jobTemplate: {spec: {successPolicy: {}}} => jobTemplate.spec.successPolicy
    jobTemplate: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: A}]}]}}}
  `,
  );
  verdicts(
    CRON_JOB,
    'metadata',
    `
    name: ${long(52)}
    name: ${long(53)} => name
    name: null, generateName: ${long(48)} => generateName
  `,
  );

  const table = (key: string, accepted: string[], refused: string[]) =>
    [...accepted.map((text) => `${key}: '${text}'`), ...refused.map((text) => `${key}: '${text}' => ${key}`)].join(
      '\n',
    );
  verdicts(
    CRON_JOB,
    'spec',
    table(
      'schedule',
      [
        '*/5 1-3,7 ? JAN-mar Sun',
        ' 0  0 31 2 * ',
        '5/70 +1, *-9 * *',
        '@midnight',
        '@every 1h30m',
        '@every 0',
        '@every -1.5s',
      ],
      [
        '',
        '* * * *',
        '0 * * * * *',
        '60 * * * *',
        '* * 0 * *',
        '* * * * 7',
        '* * * * fri-mon',
        '*/0 * * * *',
        '* * L * *',
        '1-2-3 * * * *',
        '@reboot',
        '@daily ',
        '@every 5',
        '@every 1d',
        'TZ=UTC 0 0 * * *',
      ],
    ),
  );
  verdicts(
    CRON_JOB,
    'spec',
    table(
      'timeZone',
      ['UTC', 'Etc/GMT+5', 'Asia/Kolkata', 'US/Eastern', 'EST5EDT', 'America/Argentina/Buenos_Aires'],
      [
        '',
        'Local',
        'utc',
        'PST',
        'europe/Paris',
        'Europe/PARIS',
        'Europe/Nowhere',
        '+01:00',
        'GMT+1',
        'America/New York',
      ],
    ),
  );
});
