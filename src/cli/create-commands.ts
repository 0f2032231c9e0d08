// create and replace, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import type { Makeable } from './create-one.js';
import { append, collectList, duration } from './flags.js';
import { deleting, dryRun, fieldManager, files, input, printing, subresource, validate, verb } from './shared-flags.js';

export function defineCreateCommands(keelson: Command): void {
  // Its flags serve its subcommands too.
  const create = verb(
    keelson,
    'create',
    'create objects from files, or a Namespace, ConfigMap or Secret',
    input(),
    writing('kubectl-create'),
  )
    .option('--raw <path>', 'send the file to this path')
    .action(async (_, command: Command) => (await import('./create.js')).runCreate(command.optsWithGlobals()));

  making(create, 'namespace', 'create a Namespace').alias('ns');
  making(create, 'configmap', 'create a ConfigMap', appendHash(), sources()).alias('cm');
  const secret = verb(create, 'secret', 'create a Secret');
  making(secret, 'generic', 'create a Secret from files and values', appendHash(), sources()).option(
    '--type <type>',
    "the Secret's type (default: Opaque)",
  );
  making(secret, 'tls', 'create a Secret from a certificate and its key', appendHash())
    .requiredOption('--cert <file>', 'the certificate, as PEM')
    .requiredOption('--key <file>', 'its key, as PEM');
  making(secret, 'docker-registry', 'create a Secret to pull images with', appendHash())
    .option('--docker-server <server>', 'the registry (default: Docker Hub)')
    .option('--docker-username <name>', 'the name to log in with')
    .option('--docker-password <password>', 'its password')
    .option('--docker-email <address>', 'its email address')
    .option('--from-file <path>', "Docker's config.json, in place of those", collectList);

  verb(
    keelson,
    'replace',
    'replace objects with those in files',
    files(),
    writing('kubectl-replace'),
    subresource(),
    deleting(),
  )
    .option('--force', 'delete each object, and make it anew')
    .option('--wait', 'with --force, wait until each is gone, as it does anyway')
    .option('--timeout <duration>', 'with --force, how long to wait for that (default: 5m)', duration)
    .option('--raw <path>', 'send the file to this path')
    .action(async (_, command: Command) => (await import('./create.js')).runReplace(command.optsWithGlobals()));
}

function making(parent: Command, what: Makeable, description: string, ...flags: (Option | Option[])[]): Command {
  return verb(parent, what, description, ...flags)
    .argument('<name>')
    .action(async (name: string, _, command: Command) =>
      (await import('./create-one.js')).runCreateOne(what, name, command.optsWithGlobals()),
    );
}

const writing = (manager: string): Option[] => [
  dryRun(),
  validate(),
  fieldManager(manager),
  new Option('--save-config', 'add the annotation by which a later apply knows what to remove'),
  ...printing(),
];

const appendHash = (): Option => new Option('--append-hash', 'end the name with a hash of the content');

const sources = (): Option[] => [
  new Option('--from-literal <pair>', 'KEY=VALUE; may be repeated').argParser(append),
  new Option('--from-file <path>', 'a file, KEY=FILE, or a folder of files; may be repeated').argParser(collectList),
  new Option('--from-env-file <file>', 'a file of KEY=VALUE lines; may be repeated').argParser(collectList),
];
