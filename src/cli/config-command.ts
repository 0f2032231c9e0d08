// The subcommands of config, and their flags.
import type { Command } from 'commander';

import type * as code from './config.js';
import { noHeaders, output, printing, verb } from './shared-flags.js';

const load = (): Promise<typeof code> => import('./config.js');

export function defineConfig(keelson: Command): void {
  const config = verb(keelson, 'config', 'read the kubeconfig, and switch contexts');
  verb(config, 'current-context', 'print the name of the current context').action(async (_, command: Command) =>
    (await load()).runCurrentContext(command.optsWithGlobals()),
  );
  verb(config, 'get-contexts', 'list the contexts', output('name'), noHeaders())
    .argument('[names...]', 'only these')
    .action(async (names: string[], _, command: Command) =>
      (await load()).runGetContexts(names, command.optsWithGlobals()),
    );
  verb(config, 'view', 'print the kubeconfig that the files add up to, with credentials masked', printing())
    .option('--minify', 'only the current context, or that of --context, with its cluster and user')
    .option('--merge', 'merge the files of $KUBECONFIG, as it always does', true)
    .option('--raw', 'mask nothing')
    .option('--flatten', 'mask nothing, and hold the content of certificate and key files')
    .action(async (_, command: Command) => (await load()).runView(command.optsWithGlobals()));
  verb(config, 'use-context', 'make a context the current one')
    .alias('use')
    .argument('<name>')
    .action(async (name: string, _, command: Command) => (await load()).runUseContext(name, command.optsWithGlobals()));
  verb(config, 'set-context', 'give a context a --cluster, a --user or a --namespace')
    .argument('[name]', 'it is added if it does not exist')
    .option('--current', 'change the current context')
    .action(async (name: string | undefined, _, command: Command) =>
      (await load()).runSetContext(name, command.optsWithGlobals()),
    );
}
