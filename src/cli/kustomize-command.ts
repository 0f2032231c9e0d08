import { type Command, Option } from 'commander';

import { defineBuild } from './build-command.js';
import type * as edits from './kustomize-edit.js';
import { append, collect } from './flags.js';

type Edits = typeof edits;

/** Makes a command stand in for the `kustomize` program. */
export function defineKustomize(kustomize: Command): void {
  kustomize.description("kustomize's own commands; with none, it builds");
  defineBuild(kustomize.command('build', { isDefault: true }));

  const run = (command: Command, action: keyof Edits, field: string = ''): Command =>
    command.action(async () =>
      (await import('./kustomize-edit.js'))[action](command.args, command.optsWithGlobals(), field as never),
    );

  run(kustomize.command('create').alias('init'), 'create')
    .description('start a kustomization.yaml in this folder')
    .option('--resources <paths>', 'paths or patterns, with commas between them')
    .option('--autodetect', 'add the manifests in this folder')
    .option('--recursive', 'with --autodetect, also those in the folders below')
    .option('--nameprefix <text>', 'set namePrefix')
    .option('--namesuffix <text>', 'set nameSuffix')
    .option('--labels <pairs>', 'KEY:VALUE pairs for commonLabels, with commas between them')
    .option('--annotations <pairs>', 'the same for commonAnnotations');

  const edit = kustomize
    .command('edit')
    .description('change the kustomization in this folder, keeping its comments and order');
  const set = edit.command('set').description('set a field');
  const add = edit.command('add').description('add an entry');
  const remove = edit.command('remove').description('remove an entry');

  run(set.command('image <image...>'), 'setImages').description(
    'NAME=NEW[:TAG][@DIGEST], NAME:TAG or NAME@DIGEST; * keeps a part',
  );
  run(set.command('replicas <count...>'), 'setReplicas').description('NAME=COUNT');
  for (const field of ['namespace', 'namePrefix', 'nameSuffix']) {
    run(set.command(`${field.toLowerCase()} <text>`), 'setText', field).description(
      `set ${field}; put -- before a text that starts with a dash`,
    );
  }

  for (const noun of ['resource', 'component']) {
    run(add.command(`${noun} <path...>`), 'addPaths', `${noun}s`)
      .description('paths, patterns or URLs')
      .option('--no-verify', 'do not check that they exist');
    run(remove.command(`${noun} <path...>`), 'removePaths', `${noun}s`).description('paths or patterns');
  }

  for (const command of [run(add.command('patch'), 'addPatch'), run(remove.command('patch'), 'removePatch')]) {
    command
      .description('a patch, with its target')
      .option('--path <file>', 'the file of the patch')
      .option('--patch <text>', 'the text of the patch');
    for (const part of ['group', 'version', 'kind', 'name', 'label-selector', 'annotation-selector'])
      command.option(`--${part} <text>`, `the target's ${part}`);
  }

  for (const [noun, field] of Object.entries({ configmap: 'configMapGenerator', secret: 'secretGenerator' })) {
    run(add.command(`${noun} <name>`), 'addGenerator', field)
      .description(`an entry of ${field}, or more data for one`)
      .option('--from-literal <pair>', 'KEY=VALUE; may be repeated', append)
      .option('--from-file <source>', 'PATH, KEY=PATH or a pattern; may be repeated', collect)
      .option('--from-env-file <path>', 'a file with a KEY=VALUE on each line')
      .option('--disableNameSuffixHash', 'add no hash to the name')
      .addOption(
        noun === 'secret'
          ? new Option('--type <type>', 'the type of the Secret; a new one is Opaque by default')
          : new Option('--behavior <behavior>', 'what to do with a namesake from a base').choices([
              'create',
              'merge',
              'replace',
            ]),
      );
    run(remove.command(`${noun} <names>`), 'removeGenerators', field).description('names, with commas between them');
  }

  for (const [noun, field] of Object.entries({ label: 'commonLabels', annotation: 'commonAnnotations' })) {
    const adding = run(add.command(`${noun} <pair...>`), 'addPairs', field)
      .description('KEY:VALUE')
      .option('-f, --force', 'replace a value that is set');
    if (noun === 'label') {
      adding
        .option('--without-selector', 'keep the label out of selectors')
        .option('--include-templates', 'with --without-selector, still put it on templates');
    }
    run(remove.command(`${noun} <keys>`), 'removePairs', field)
      .description('keys, with commas between them')
      .option('-i, --ignore-non-existence', 'pass over a key that is not set');
  }
}
