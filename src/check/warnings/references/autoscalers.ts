// The target of a HorizontalPodAutoscaler or a VerticalPodAutoscaler.
import { groupKindOf } from '../../../core/kind.js';
import type { Field } from '../../field.js';
import { containersOf } from '../../kinds/pods/references.js';
import type { Reference } from './by-name.js';
import { getsSidecar, type InputObject, textsAt } from './inventory.js';
import { reportDangling, reportLacking } from './report.js';

const WORKLOADS = [
  'Deployment.apps',
  'StatefulSet.apps',
  'ReplicaSet.apps',
  'DaemonSet.apps',
  'ReplicationController',
  'Rollout.argoproj.io',
];

export function horizontalTarget({ root }: InputObject): Reference {
  const target = root.at('spec', 'scaleTargetRef');
  const ifFound = (workload: InputObject): void => {
    const { podSpec, groupKind } = workload;
    if (podSpec === undefined) return;
    if (/^(?:DaemonSet|Job|CronJob|Pod)\b/.test(groupKind))
      reportDangling(target.at('kind'), `${workload.toString()} has no replicas to scale`);
    for (const metric of root.at('spec', 'metrics').parts) {
      const container = metric.at('containerResource', 'container');
      const names = workload.namesBy(containerNamesOf);
      if (container.text !== '' && !names.has(container.text) && !getsSidecar(podSpec))
        reportLacking(container, workload, 'container', names);
    }
  };
  return { ...workloadReference(target), ifFound };
}

export function workloadReference(target: Field): Reference {
  const [apiVersion, kind] = [target.at('apiVersion'), target.at('kind')];
  return {
    name: target.at('name'),
    groupKind: groupKindOf({ apiVersion: apiVersion.text, kind: kind.text }),
    ifMissing(search): boolean {
      const workload = WORKLOADS.map((each) => search.namesake(each)).find((each) => each !== undefined);
      if (workload === undefined) return false;
      const meant = workload.root.subject.object;
      if (meant.kind === kind.text)
        reportDangling(apiVersion, `${workload.toString()} is in the API ${meant.apiVersion}`);
      else reportDangling(kind, `the input has no ${kind.quoted} of this name, but has ${workload.toString()}`);
      return true;
    },
  };
}

function containerNamesOf({ podSpec }: InputObject): string[] {
  return textsAt(containersOf(podSpec!), 'name');
}
