import type { ControllerRule } from '../controller/definition.js';
import { KeelsonError } from '../core/errors.js';
import { toJson } from '../core/json/to-json.js';
import type { KubeObjectInput } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import { definitionOf } from '../crd/definition.js';
import { DEFAULT_WEBHOOK_PORT } from '../webhooks/options.js';
import { checkIsValidated } from './check-validation.js';
import { checkNothingIsDropped, checkVersions } from './check-versions.js';
import { deploymentOf } from './deployment.js';
import type { Installation, Operator } from './options.js';
import { findingResources } from './resources.js';
import { rulesOf } from './rights.js';
import { certificateOf, configurationsFor, conversionOf, serviceOf } from './webhook-manifests.js';

const RBAC = 'rbac.authorization.k8s.io';
/** A Service's name may have 63 characters, and the longest that is made of the operator's ends in `-webhooks`. */
const NAME = /^[a-z](?:[a-z\d-]{0,52}[a-z\d])?$/;

/**
 * Makes the objects that install an operator: its CRDs, its ServiceAccount with the least rights for what it declares,
 * and its webhooks' configurations and Service. To change them, give them to `build` as `resources`.
 *
 * @example
 * const operator = { controllers: [sites], leaderElection: { name: 'sites' } };
 * await apply(kube, manifestsOf(operator, { name: 'sites', namespace: 'shop', resources: [Site], image: 'sites:1.0' }));
 */
export function manifestsOf(operator: Operator, installation: Installation): KubeObjectInput[] {
  checkInstallation(operator, installation);
  const { name, namespace, image, resources = [], kinds = [] } = installation;
  const { webhooks = [], port = DEFAULT_WEBHOOK_PORT } = operator.webhooks ?? {};
  const versioned = resources.map((each) => ('versions' in each ? each : { versions: [each] }));
  checkVersions(versioned, webhooks);
  const resourceOf = findingResources([...versioned.flatMap(({ versions }) => versions), ...kinds]);
  const hasWebhooks = webhooks.length > 0;

  const objects: KubeObjectInput[] = [
    ...(image === undefined ? [] : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]),
    ...versioned.map(({ versions, ...options }) => {
      const { conversion, annotations } = versions[0] ? conversionOf(versions[0], webhooks, installation) : {};
      const all = annotations ? { ...annotations, ...options.annotations } : options.annotations;
      const crd = definitionOf(versions, { ...options, conversion, annotations: all });
      if (conversion === undefined) checkNothingIsDropped(crd);
      for (const version of versions) checkIsValidated(version, webhooks);
      return crd;
    }),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    ...[...rulesOf(operator, installation, resourceOf)].flatMap(([place, rules]) =>
      roleWith(rules, place, installation),
    ),
    ...(hasWebhooks ? [serviceOf(port, installation)] : []),
    ...(hasWebhooks && image !== undefined ? certificateOf(installation) : []),
    ...(image === undefined ? [] : [deploymentOf(operator, installation)]),
    ...configurationsFor(webhooks, installation, resourceOf),
  ];
  return toJson(objects) as KubeObjectInput[];
}

/** A Role in a namespace, or a ClusterRole for none, and its binding to the operator's ServiceAccount. */
function roleWith(
  rules: ControllerRule[],
  place: string | undefined,
  { name, namespace }: Installation,
): KubeObjectInput[] {
  const kind = place === undefined ? 'ClusterRole' : 'Role';
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name, namespace: place } };
  const subjects = [{ kind: 'ServiceAccount', name, namespace }];
  return [
    { ...common, kind, rules },
    { ...common, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC, kind, name }, subjects },
  ];
}

function checkInstallation(operator: Operator, installation: Installation): void {
  checkOptions('manifestsOf', installation, ['name', 'namespace', 'resources', 'events', 'rules', 'kinds', 'image']);
  if (!NAME.test(installation.name ?? ''))
    throw new KeelsonError("an operator's name must start with a letter, and have at most 54 of a-z, 0-9 and -");
  if (!installation.namespace) throw new KeelsonError('manifestsOf needs the namespace that the operator runs in');
  if (Array.isArray(operator?.webhooks) || (operator?.controllers ?? operator?.webhooks) === undefined)
    throw new KeelsonError(
      'manifestsOf takes an operator as runControllers does: { controllers, webhooks: { certDir, webhooks } }',
    );
}
