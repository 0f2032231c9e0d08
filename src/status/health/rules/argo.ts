// Argo CD, Rollouts, Workflows and Events, which share one API group.
import { valueAt } from '../../../core/json/field-path.js';
import { expects, failsOn, type KindTable, requires, requiresField, waitsOn } from '../checks.js';
import { explained, type Health, NOT_OBSERVED, progressing, unknown } from '../health.js';
import { describeCondition, numberOf, type Report } from '../report.js';
import { rolledOut } from './built-in.js';

export const ARGO: KindTable = {
  'argoproj.io': {
    Application: [application, requiresField('health.status', ['Healthy'])],
    ApplicationSet: [waitsOn('ErrorOccurred=True', 'RolloutProgressing=True'), requires('ResourcesUpToDate')],
    Rollout: [
      workloadObserved,
      failsOn('Progressing=False/RolloutAborted', 'Progressing=False/ProgressDeadlineExceeded'),
      // A spec is also invalid while a Service or an AnalysisTemplate that it names is yet to be created.
      waitsOn('InvalidSpec=True'),
      pausedAtStep,
      (report) => (report.text('phase') === '' ? rolledOut : requiresField('phase', ['Healthy']))(report),
    ],
    'AnalysisRun Experiment': [requiresField('phase', ['Successful'], ['Failed', 'Error'])],
    Workflow: [requiresField('phase', ['Succeeded'], ['Failed', 'Error'])],
    CronWorkflow: [waitsOn('SpecError=True', 'SubmissionError=True')],
    'EventBus EventSource Sensor': [
      expects('Configured', 'SourcesProvided', 'DependenciesProvided', 'TriggersProvided'),
      requires('Deployed'),
    ],
  },
};

/** An Application's conditions have no status: one such as `ComparisonError` is listed only while it holds. */
function application(report: Report): Health | undefined {
  const error = report.conditions.find(({ type }) => type.endsWith('Error'));
  if (error !== undefined) return progressing(describeCondition(error));
  const operation = report.text('operationState.phase');
  const isOutOfSync = report.text('sync.status') === 'OutOfSync';
  if (operation === 'Running' || (isOutOfSync && (operation === 'Failed' || operation === 'Error')))
    return progressing(report.describeField('operationState.phase'));
  const isManual = !report.spec('syncPolicy.automated') || report.spec('syncPolicy.automated.enabled') === false;
  return isManual && isOutOfSync ? unknown('it waits for a manual sync') : undefined;
}

/** A Rollout may take its template from a Deployment, whose generation the controller copies into an annotation. */
function workloadObserved(report: Report): Health | undefined {
  const path = ['metadata', 'annotations', 'rollout.argoproj.io/workload-generation'];
  const generation = numberOf(valueAt(report.object, path)) ?? 0;
  return (report.count('workloadObservedGeneration') ?? generation) < generation ? NOT_OBSERVED : undefined;
}

function pausedAtStep(report: Report): Health | undefined {
  const [pause] = report.parts('pauseConditions');
  return pause && progressing(explained('it is paused', pause.text('reason')));
}
