// `keelson kustomize`, which stands in for the `kustomize` program.
import { KUSTOMIZE_VERSION, VERSION } from '../../../core/version.js';
import { refuseConnectionFlags } from '../../flags/connection.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';
import { defineBuild } from './build.js';
import { defineCreateAndEdit, refuseSubcommands } from './edit.js';

export function define(verb: Verb): void {
  verb.examples('kustomize build overlays/prod', 'kustomize edit set image shop=shop:2');
  defineBuild(
    verb
      .command('build', { isDefault: true })
      .description('print the objects of a kustomization, as kustomize build does'),
  );
  verb
    .subcommand('version', 'print the version of kustomize whose output this gives, and that of keelson')
    .option('--short', 'the same')
    .hook('preAction', (command) => refuseConnectionFlags(command))
    .handler(() => print(`${KUSTOMIZE_VERSION} (keelson ${VERSION})\n`));
  defineCreateAndEdit(verb);
  refuseSubcommands(
    verb,
    ['cfg', 'completion', 'fn', 'localize', 'openapi'],
    (name) => `to build a folder of that name, write ./${name}`,
  );
}
