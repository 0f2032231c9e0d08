// The well-known projects whose rules take a few lines each.
import { valueAt } from '../../../core/json/field-path.js';
import {
  expects,
  failsOn,
  inEach,
  type KindTable,
  requires,
  requiresField,
  type Rule,
  shortfall,
  verdictOn,
  waitsOn,
} from '../checks.js';
import { explained, failed, type Health, progressing, ready } from '../health.js';
import { describeCondition, numberOf, type Report } from '../report.js';

const READY: Rule = [requires('Ready')];
const STRIMZI: Rule = [waitsOn('NotReady=True', 'ReconciliationPaused=True'), requires('Ready')];

export const OPERATORS: KindTable = {
  // cert-manager retries a Certificate with a new request, but never a request, an order or a challenge.
  'cert-manager.io certmanager.k8s.io': {
    'Certificate Issuer ClusterIssuer': READY,
    CertificateRequest: [failsOn('Denied=True', 'InvalidRequest=True', 'Ready=False/Failed'), ...READY],
  },
  'acme.cert-manager.io': { 'Order Challenge': [requiresField('state', ['valid'], ['invalid', 'errored', 'expired'])] },
  'trust.cert-manager.io': { Bundle: [requires('Synced')] },

  // Flux keeps to kstatus. Its Alert and Provider have had no status since v1beta3.
  'notification.toolkit.fluxcd.io': { 'Alert Provider': [failsOn('Stalled=True'), expects('Ready')] },
  '*.toolkit.fluxcd.io source.extensions.fluxcd.io': {
    '*': [failsOn('Stalled=True'), ...READY, waitsOn('Reconciling=True')],
  },

  // The Prometheus operator reports on its configuration kinds only behind a feature gate.
  'monitoring.coreos.com': {
    'Prometheus PrometheusAgent Alertmanager ThanosRuler': [expects('Reconciled'), requires('Available')],
    'ServiceMonitor PodMonitor Probe ScrapeConfig PrometheusRule AlertmanagerConfig': [
      inEach('bindings', 'workload', 'name', [expects('Accepted')]),
    ],
  },

  'external-secrets.io': {
    ClusterExternalSecret: [failedNamespace, ...READY],
    'ExternalSecret *SecretStore *PushSecret': READY,
  },

  'keda.sh': { 'ScaledObject ScaledJob': [verdictOn(ready, ['Paused=True']), ...READY, waitsOn('Fallback=True')] },

  'postgresql.cnpg.io': {
    Cluster: [
      verdictOn(ready, ['cnpg.io/hibernation=True']),
      unrecoverable,
      requiresField('phase', ['Cluster in healthy state']),
      expects('Ready'),
    ],
    Backup: [requiresField('phase', ['completed'], ['failed'])],
    Pooler: [
      (report) => shortfall(report.count('instances'), numberOf(report.spec('instances')) ?? 1, 'instances exist'),
    ],
    'Database DatabaseRole Publication Subscription': [applied],
  },

  // Knative calls a Ready condition of False a failure, but goes on trying, as for an image that is yet to be pushed.
  '*.knative.dev': { '*': READY },

  'kafka.strimzi.io access.strimzi.io': {
    KafkaNodePool: [],
    // A proposal waits for a person to approve it, and a template is never acted on.
    KafkaRebalance: [verdictOn(ready, ['ProposalReady=True']), rebalanceTemplate, ...STRIMZI],
    KafkaTopic: [verdictOn(ready, ['Unmanaged=True']), ...STRIMZI],
    '*': STRIMZI,
  },
  'core.strimzi.io': {
    StrimziPodSet: [(report) => shortfall(report.count('readyPods'), report.count('pods') ?? 1, 'Pods are ready')],
  },

  'bitnami.com': { SealedSecret: [requires('Synced')] },
};

/** Older releases of External Secrets add each new condition to the list, and leave the earlier ones True. */
function failedNamespace(report: Report): Health | undefined {
  const [first] = report.parts('failedNamespaces');
  if (first)
    return progressing(explained(`it failed in the namespace ${first.text('namespace')}`, first.text('reason')));
  const latest = report.conditions.at(-1);
  return latest?.status === 'True' && latest.type !== 'Ready' ? progressing(describeCondition(latest)) : undefined;
}

function unrecoverable(report: Report): Health | undefined {
  const isFinal = report.text('phase').includes('unrecoverable') && report.isSurelyCurrent;
  return isFinal ? failed(report.describeField('phase')) : undefined;
}

function applied(report: Report): Health | undefined {
  return report.field('applied') === true
    ? undefined
    : progressing(explained('it is not applied', report.text('message')));
}

function rebalanceTemplate({ object }: Report): Health | undefined {
  const isTemplate = valueAt(object, ['metadata', 'annotations', 'strimzi.io/rebalance-template']) === 'true';
  return isTemplate ? ready('it is a template') : undefined;
}
