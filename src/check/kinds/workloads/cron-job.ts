// CronJobs.
import type { Field } from '../../field.js';
import {
  all,
  atLeast,
  fields,
  forbidden,
  oneOf,
  required,
  satisfies,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import type { Family } from '../kind-rules.js';
import { jobSpec, jobSpecDefaults } from './job-spec.js';
import { scheduleProblem } from './schedule.js';
import { isTimeZone } from './time-zone.js';

/** The name of each Job has 11 more characters, and must fit in a label's 63. */
const MAX_NAME_LENGTH = 52;

function checkSchedule(schedule: Field): void {
  const { old, text } = schedule;
  // A CronJob that an older server stored with a zone in its schedule may keep one, though not beside `timeZone`.
  const mayHaveZone = old?.text.includes('TZ') === true && !schedule.root.at('spec', 'timeZone').isSet;
  const problem =
    text.includes('TZ') && !mayHaveZone
      ? 'may not have TZ or CRON_TZ; set timeZone instead'
      : scheduleProblem(text.replace(/^(?:CRON_)?TZ=\S* +/, ''));
  if (problem !== undefined) schedule.refuseValue(problem);
}

function checkNameLength(metadata: Field): void {
  const [name, prefix] = [metadata.at('name'), metadata.at('generateName')];
  // The server adds five characters to a `generateName`.
  const [field, most] = name.isEmpty ? [prefix, MAX_NAME_LENGTH - 5] : [name, MAX_NAME_LENGTH];
  if (metadata.old === undefined && field.text.length > most)
    field.refuseValue(`is longer than ${most} characters, which leaves no room for the suffix of a Job's name`);
}

const generated = forbidden("in a CronJob: the server generates each Job's selector");

const spec = fields({
  schedule: required(checkSchedule),
  timeZone: when(
    (zone) => zone.old?.value !== zone.value,
    satisfies(
      ({ text }) => isTimeZone(text),
      'is not a name in the IANA time zone database, such as Europe/Paris or Etc/UTC',
    ),
  ),
  concurrencyPolicy: unlessEmpty(oneOf('Allow', 'Forbid', 'Replace')),
  startingDeadlineSeconds: atLeast(0),
  successfulJobsHistoryLimit: atLeast(0),
  failedJobsHistoryLimit: atLeast(0),
  jobTemplate: fields({ spec: all(jobSpec, { selector: generated, manualSelector: unlessEmpty(generated) }) }),
});

export const CRON_JOBS: Family = {
  'CronJob.batch': {
    hasQualifiedFinalizers: true,
    defaults: (cronJob) => jobSpecDefaults(cronJob.at('spec', 'jobTemplate', 'spec')),
    validate: fields({ metadata: checkNameLength, spec }),
  },
};
