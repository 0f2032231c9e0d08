// The kinds of Kubernetes itself, after kstatus's rules for them.
import type { ObjectBase } from '../../../core/object.js';
import { deadlineGraceLeftMs } from '../../progress-deadline.js';
import { expects, failsOn, type KindTable, requires, shortfall, surplus, waitsOn } from '../checks.js';
import { explained, failed, type Health, NOT_OBSERVED, progressing, ready } from '../health.js';
import { numberOf, type Report } from '../report.js';

const OTHER_GROUPS = `admissionregistration authentication authorization certificates coordination discovery events
  flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource scheduling storage
  storagemigration`;

export const BUILT_IN: KindTable = {
  core: {
    Pod: [podPhase, requires('Ready')],
    ReplicationController: [replicaSet],
    PersistentVolumeClaim: [claim],
    Service: [(report) => (report.spec('type') === 'LoadBalancer' ? loadBalancer(report) : undefined)],
  },
  apps: {
    Deployment: [observed, progressDeadline, rolledOut],
    StatefulSet: [observed, statefulSet],
    DaemonSet: [observed, daemonSet],
    ReplicaSet: [observed, replicaSet],
  },
  batch: { Job: [failsOn('Failed=True'), requires('Complete')] },
  'networking.k8s.io': { Ingress: [loadBalancer] },
  'apiextensions.k8s.io': {
    CustomResourceDefinition: [failsOn('NamesAccepted=False'), waitsOn('Terminating=True'), requires('Established')],
  },
  'apiregistration.k8s.io': { APIService: [requires('Available')] },
  // Most other kinds have no status. A Node and a ServiceCIDR have a Ready condition.
  [`core apps policy ${OTHER_GROUPS.replace(/(\S+)\s*/g, '$1.k8s.io ').trim()}`]: { '*': [expects('Ready')] },
};

/** The controllers of the `apps` workloads always report `observedGeneration`, so without it they have not seen the object. */
function observed(report: Report): Health | undefined {
  return report.observedGeneration === undefined && report.generation > 0 ? NOT_OBSERVED : undefined;
}

function progressDeadline(report: Report): Health | undefined {
  const isInGrace = deadlineGraceLeftMs(report.object as ObjectBase) > 0;
  if (isInGrace) return progressing('it has made no progress since the latest change');
  return failsOn('Progressing=False/ProgressDeadlineExceeded')(report);
}

/** Checks that just the replicas of a Deployment's latest template run, and that they are available. */
export function rolledOut(report: Report): Health | undefined {
  const updated = report.count('updatedReplicas') ?? 0;
  return (
    shortfall(updated, replicasOf(report), 'replicas are updated') ??
    surplus(report.count('replicas'), updated) ??
    shortfall(report.count('availableReplicas'), replicasOf(report), 'replicas are available')
  );
}

function statefulSet(report: Report): Health | undefined {
  const wanted = replicasOf(report);
  const partition = numberOf(report.spec('updateStrategy.rollingUpdate.partition')) ?? 0;
  const due = updatesOnDelete(report) ? 0 : wanted - partition;
  return (
    shortfall(report.count('updatedReplicas'), due, 'replicas are updated') ??
    shortfall(report.count('readyReplicas'), wanted, 'replicas are ready') ??
    surplus(report.count('replicas'), wanted)
  );
}

export function replicaSet(report: Report): Health | undefined {
  const wanted = replicasOf(report);
  const available = report.count('availableReplicas');
  return shortfall(available, wanted, 'replicas are available') ?? surplus(report.count('replicas'), wanted);
}

function daemonSet(report: Report): Health | undefined {
  const wanted = report.count('desiredNumberScheduled') ?? 0;
  return (
    shortfall(report.count('updatedNumberScheduled'), updatesOnDelete(report) ? 0 : wanted, 'Pods are updated') ??
    shortfall(report.count('numberAvailable'), wanted, 'Pods are available')
  );
}

function podPhase(report: Report): Health | undefined {
  if (report.text('phase') === 'Failed') return failed(explained('it has failed', report.text('message')));
  return report.text('phase') === 'Succeeded' ? ready('it has succeeded') : undefined;
}

function claim(report: Report): Health {
  return report.text('phase') === 'Bound' ? ready('it is bound') : progressing('it is not bound');
}

/** Many clusters have nothing that gives out an address, and the object works inside the cluster without one. */
function loadBalancer(report: Report): Health {
  const hasAddress = report.parts('loadBalancer.ingress').length > 0;
  return ready(hasAddress ? 'it has an address' : 'it has no address yet, which is not waited for');
}

function replicasOf(report: Report): number {
  return numberOf(report.spec('replicas')) ?? 1;
}

function updatesOnDelete(report: Report): boolean {
  return report.spec('updateStrategy.type') === 'OnDelete';
}
