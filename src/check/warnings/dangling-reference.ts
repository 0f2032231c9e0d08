// The `dangling-reference` rule: references that are wrong within the input.
import type { Subject } from '../subject.js';
import { horizontalTarget, workloadReference } from './references/autoscalers.js';
import { referencesOfBinding } from './references/bindings.js';
import { checkSelectors } from './references/by-labels.js';
import { checkNamed, type Reference } from './references/by-name.js';
import { type InputObject, Inventory } from './references/inventory.js';
import { checkWithinPod, referencesOfPod } from './references/pods.js';
import { calledService, referencesOfIngress, referencesOfRoute } from './references/services.js';

type ReferenceLister = (referrer: InputObject, inventory: Inventory) => Iterable<Reference>;

const referencesOfWebhooks: ReferenceLister = ({ root }) =>
  root.at('webhooks').parts.map((webhook) => calledService(webhook.at('clientConfig', 'service')));

/** The kinds that name other objects, besides those with a PodSpec. */
const REFERRERS = new Map<string, ReferenceLister>([
  ['Ingress.networking.k8s.io', referencesOfIngress],
  ...['HTTP', 'GRPC', 'TLS', 'TCP', 'UDP'].map(
    (type) => [`${type}Route.gateway.networking.k8s.io`, referencesOfRoute] as const,
  ),
  ['RoleBinding.rbac.authorization.k8s.io', referencesOfBinding],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', referencesOfBinding],
  ['HorizontalPodAutoscaler.autoscaling', (autoscaler) => [horizontalTarget(autoscaler)]],
  ['VerticalPodAutoscaler.autoscaling.k8s.io', ({ root }) => [workloadReference(root.at('spec', 'targetRef'))]],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', referencesOfWebhooks],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', referencesOfWebhooks],
  ['APIService.apiregistration.k8s.io', ({ root }) => [calledService(root.at('spec', 'service'))]],
  [
    'CustomResourceDefinition.apiextensions.k8s.io',
    ({ root }) => [calledService(root.at('spec', 'conversion', 'webhook', 'clientConfig', 'service'))],
  ],
]);

/** Reports on each subject. `namespace` is that of the objects that name none, if it is known. */
export function checkReferences(subjects: readonly Subject[], namespace: string = ''): void {
  const inventory = new Inventory(subjects, namespace);
  checkNamed(inventory, (referrer) => {
    const { podSpec, groupKind } = referrer;
    return podSpec === undefined ? (REFERRERS.get(groupKind)?.(referrer, inventory) ?? []) : referencesOfPod(podSpec);
  });
  checkSelectors(inventory);
  for (const { podSpec } of inventory.objects) if (podSpec !== undefined) checkWithinPod(podSpec);
}
