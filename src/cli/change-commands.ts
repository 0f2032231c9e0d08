// The verbs that change a part of an object, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import { duration, integer, oneOf, shortFlagValue, timeout } from './flags.js';
import {
  all,
  allNamespaces,
  dryRun,
  fieldManager,
  fieldSelector,
  files,
  input,
  printing,
  subresource,
  verb,
  WHAT,
} from './shared-flags.js';

export function defineChangeCommands(keelson: Command): void {
  verb(keelson, 'patch', 'patch objects', files(), changing('kubectl-patch'), subresource())
    .argument('[what...]', WHAT)
    .option('-p, --patch <patch>', 'the patch, as JSON or YAML', shortFlagValue)
    .option('--patch-file <file>', 'a file with the patch')
    .option(
      '--type <type>',
      'strategic, merge or json',
      (type) => oneOf(['strategic', 'merge', 'json'])(type.toLowerCase()),
      'strategic',
    )
    .action(async (words: string[], _, command: Command) =>
      (await import('./patch.js')).runPatch(words, command.optsWithGlobals()),
    );

  for (const [name, pairs] of [
    ['label', 'labels'],
    ['annotate', 'annotations'],
  ] as const) {
    const selecting = [...input(), fieldSelector(), all(), allNamespaces()];
    verb(keelson, name, `set and remove ${pairs}`, selecting, changing(`kubectl-${name}`), resourceVersion())
      .argument('[words...]', `${WHAT}; then KEY=VALUE to set one, or KEY- to remove one`)
      .option('--overwrite', 'change a key that has another value')
      .option('--list', `print the ${pairs}, and change nothing`)
      .action(async (words: string[], _, command: Command) =>
        (await import('./label.js')).runLabel(name, words, command.optsWithGlobals()),
      );
  }

  verb(keelson, 'scale', 'set the number of replicas', input(), all(), dryRun(), printing(), resourceVersion())
    .argument('[what...]', WHAT)
    .requiredOption('--replicas <count>', 'the new number', integer)
    .option('--current-replicas <count>', 'refuse unless this is the number now', integer)
    .option('--timeout <duration>', 'wait this long for the replicas to come or go (default: no waiting)', duration)
    .action(async (words: string[], _, command: Command) =>
      (await import('./scale.js')).runScale(words, command.optsWithGlobals()),
    );

  verb(
    verb(keelson, 'set', 'set the images of containers'),
    'image',
    'give containers other images',
    input(),
    all(),
    changing('kubectl-set'),
  )
    .argument('[words...]', `${WHAT}; then CONTAINER=IMAGE, where * is every container`)
    .action(async (words: string[], _, command: Command) =>
      (await import('./set-image.js')).runSetImage(words, command.optsWithGlobals()),
    );

  const rollout = verb(keelson, 'rollout', 'follow or restart a Deployment, DaemonSet or StatefulSet');
  verb(rollout, 'status', 'follow a rollout to its end', input())
    .argument('[what...]', WHAT)
    .option('-w, --watch', 'with =false, print only where it stands', true)
    .option('--revision <number>', 'fail if a Deployment is at another revision', integer)
    .option('--timeout <duration>', 'how long to wait for each object (default: no limit)', timeout)
    .action(async (words: string[], _, command: Command) =>
      (await import('./rollout.js')).runStatus(words, command.optsWithGlobals()),
    );
  verb(rollout, 'restart', 'have a workload replace its Pods', input(), fieldManager('kubectl-rollout'), printing())
    .argument('[what...]', WHAT)
    .action(async (words: string[], _, command: Command) =>
      (await import('./rollout.js')).runRestart(words, command.optsWithGlobals()),
    );
}

const changing = (manager: string): Option[] => [
  new Option('--local', 'change the objects of -f as they are written, with no cluster'),
  dryRun(),
  fieldManager(manager),
  ...printing(),
];

const resourceVersion = (): Option =>
  new Option('--resource-version <version>', 'refuse unless the object is at this version');
