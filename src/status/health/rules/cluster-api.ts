// Cluster API and its providers. A summary is the Ready condition up to v1beta1, and mostly Available from v1beta2 on.
import { type Check, expects, type KindTable, requires, requiresField, shortfall, waitsOn } from '../checks.js';
import { requiresStatus } from '../conventions/by-convention.js';
import { failed, type Health, progressing, ready } from '../health.js';
import { describeCondition, type Report } from '../report.js';
import { replicaSet } from './built-in.js';

const SUMMARY = expects('Ready', 'Available');
const phase = (...good: string[]): Check => requiresField('phase', good, ['Failed']);

export const CLUSTER_API: KindTable = {
  'cluster.x-k8s.io': {
    Cluster: [
      terminalFailure,
      phase('Provisioned'),
      SUMMARY,
      expects('TopologyReconciled'),
      waitsOn('RollingOut=True'),
    ],
    Machine: [terminalFailure, phase('Running'), SUMMARY],
    MachineDeployment: [phase('Running'), SUMMARY, waitsOn('RollingOut=True')],
    // The size of a pool is often an autoscaler's to change, so a pool that is scaling goes by its summary.
    MachinePool: [terminalFailure, phase('Running', 'Scaling', 'ScalingUp', 'ScalingDown'), SUMMARY],
    MachineSet: [terminalFailure, replicaSet],
    MachineHealthCheck: [
      (report) =>
        shortfall(report.count('currentHealthy'), report.count('expectedMachines') ?? 0, 'Machines are healthy'),
    ],
    ClusterClass: [expects('VariablesReady', 'VariablesReconciled')],
  },
  // A set gets its condition only once a Cluster matches it.
  'addons.cluster.x-k8s.io': {
    ClusterResourceSet: [
      (report) => (report.observedGeneration === undefined ? requires : expects)('ResourcesApplied')(report),
    ],
  },
  '*.cluster.x-k8s.io': { '*Cluster *Machine *MachinePool *ControlPlane': [terminalFailure, changing, provisioned] },
};

/** The contract with providers keeps these two fields for problems that need a person. */
function terminalFailure(report: Report): Health | undefined {
  const failure = report.text('failureMessage') || report.text('failureReason');
  return failure === '' ? undefined : (report.isSurelyCurrent ? failed : progressing)(`it has failed: ${failure}`);
}

/** A provider's object stays ready while it is changed, and tells of that in a condition such as `EKSControlPlaneUpdating`. */
function changing(report: Report): Health | undefined {
  const change = report.currentConditions.find(
    ({ type, status }) => status === 'True' && /Updating$|^RollingOut$/.test(type),
  );
  return change && progressing(describeCondition(change));
}

function provisioned(report: Report): Health {
  const hasOnlyFlag = report.field('initialization.provisioned') === true && report.condition('Ready') === undefined;
  return hasOnlyFlag ? ready('it is provisioned') : requiresStatus(report);
}
