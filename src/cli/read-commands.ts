// The verbs that only read, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import { collectList, integer, oneOf, patience } from './flags.js';
import {
  all,
  allNamespaces,
  fieldSelector,
  input,
  noHeaders,
  output,
  printing,
  subresource,
  verb,
  WHAT,
} from './shared-flags.js';

export function defineReadCommands(keelson: Command): void {
  const formats = printing('wide', 'custom-columns', 'custom-columns-file');
  verb(
    keelson,
    'get',
    'print objects of any kind',
    input(),
    fieldSelector(),
    allNamespaces(),
    subresource(),
    formats,
    noHeaders(),
  )
    .argument('[what...]', WHAT)
    .option('--sort-by <path>', 'a JSONPath to sort by, such as .metadata.creationTimestamp')
    .option('--show-labels', 'add a column with all labels')
    .option('-L, --label-columns <keys>', 'add a column for each of these labels', collectList)
    .option('--show-kind', 'put the kind before each name')
    .option('--ignore-not-found', 'pass over an object that does not exist')
    .option('--chunk-size <count>', 'how many objects each request asks for; 0 is all (default: 500)', integer)
    .option('-w, --watch', 'go on with each change')
    .option('--watch-only', 'print only the changes')
    .option('--output-watch-events', 'with --watch, say whether each object was added, modified or deleted')
    .option('--raw <path>', 'print the reply for a path, such as /readyz')
    .action(async (words: string[], _, command: Command) =>
      (await import('./get.js')).runGet(words, command.optsWithGlobals()),
    );

  verb(
    keelson,
    'wait',
    'wait until objects are in some state',
    input(),
    fieldSelector(),
    all(),
    allNamespaces(),
    printing(),
  )
    .argument('[what...]', WHAT)
    .requiredOption('--for <goal>', 'create, delete, condition=TYPE[=STATUS] or jsonpath=PATH[=VALUE]')
    .addOption(
      new Option('--timeout <duration>', '0 looks once, and -1s is no limit')
        .argParser(patience)
        .default(30_000, '30s'),
    )
    .action(async (words: string[], _, command: Command) =>
      (await import('./wait.js')).runWait(words, command.optsWithGlobals()),
    );

  verb(
    keelson,
    'api-resources',
    'list the kinds that the server serves',
    output('wide', 'name', 'json', 'yaml'),
    noHeaders(),
  )
    .option('--api-group <group>', 'only those of this group')
    .option('--namespaced', 'only those that have a namespace, or with =false, that have none')
    .option('--verbs <verbs>', 'only those that take all of these verbs', collectList)
    .option('--categories <names>', 'only those in all of these categories', collectList)
    .option('--sort-by <field>', 'name or kind (default: the group)', oneOf(['name', 'kind']))
    .action(async (_, command: Command) =>
      (await import('./about-server.js')).runApiResources(command.optsWithGlobals()),
    );

  verb(keelson, 'api-versions', 'list the group versions that the server serves').action(async (_, command: Command) =>
    (await import('./about-server.js')).runApiVersions(command.optsWithGlobals()),
  );

  verb(keelson, 'version', "print the client's version and the server's", output('json', 'yaml'))
    .option('--client', 'ask no server')
    .action(async (_, command: Command) => (await import('./about-server.js')).runVersion(command.optsWithGlobals()));

  const auth = verb(keelson, 'auth', 'ask the server about the user');
  verb(
    auth,
    'can-i',
    'say whether the user may do something; exits with 0 for yes and 1 for no',
    allNamespaces(),
    subresource(),
    noHeaders(),
  )
    .argument('[words...]', 'a verb, and then TYPE, TYPE/NAME or a path')
    .option('-q, --quiet', 'print nothing')
    .option('--list', 'list all that the user may do')
    .action(async (words: string[], _, command: Command) =>
      (await import('./auth.js')).runCanI(words, command.optsWithGlobals()),
    );
  verb(auth, 'whoami', 'print who the server takes the user for', printing()).action(async (_, command: Command) =>
    (await import('./auth.js')).runWhoAmI(command.optsWithGlobals()),
  );
}
