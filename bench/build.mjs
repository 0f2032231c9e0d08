import { cli } from '../scripts/project.mjs';
import { command, lacks, race, report, shared } from './measure.mjs';

const BUILDS = [
  ['kube-prometheus', '.'],
  ['cluster-api-provider-tinkerbell', 'config/default'],
];

/** Runs both commands on real projects, from start to exit. */
export default function build(rounds) {
  if (lacks('shared', 'kustomize')) return;
  for (const [project, folder] of BUILDS) {
    const options = { cwd: shared('conformance/kustomize/real', project, 'in') };
    const contenders = [
      () => command(process.execPath, [cli, 'build', folder], options),
      () => command('kustomize', ['build', folder], options),
    ];
    const [ours, theirs] = contenders.map((contender) => contender().stdout);
    if (!ours.equals(theirs)) throw new Error(`the two builds of ${project} differ`);
    report(`build ${project}`, 'kustomize', race(contenders, rounds));
  }
}
