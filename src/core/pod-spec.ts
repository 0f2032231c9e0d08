const TEMPLATE = ['spec', 'template', 'spec'];
const POD_SPECS = new Map<string, readonly string[]>([
  ['v1 Pod', ['spec']],
  ['v1 PodTemplate', ['template', 'spec']],
  ['v1 ReplicationController', TEMPLATE],
  ['apps/v1 DaemonSet', TEMPLATE],
  ['apps/v1 Deployment', TEMPLATE],
  ['apps/v1 ReplicaSet', TEMPLATE],
  ['apps/v1 StatefulSet', TEMPLATE],
  ['apps.openshift.io/v1 DeploymentConfig', TEMPLATE],
  ['batch/v1 Job', TEMPLATE],
  ['batch/v1 CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
]);

/** Where a built-in kind keeps its PodSpec, or `undefined` if it has none. */
export function podSpecPathOf(object: { apiVersion: string; kind: string }): readonly string[] | undefined {
  return POD_SPECS.get(`${object.apiVersion} ${object.kind}`);
}
