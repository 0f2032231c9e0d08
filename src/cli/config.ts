import { setContext, switchContext } from '../config/kubeconfig/change-contexts.js';
import { listContexts } from '../config/kubeconfig/list-contexts.js';
import { loadKubeconfig } from '../config/kubeconfig/load.js';
import { viewKubeconfig } from '../config/kubeconfig/view.js';
import { ConfigError, KeelsonError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { Columns } from './columns.js';
import type { ConnectionFlags } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { print, printError, printWarning } from './print.js';

interface ConfigFlags extends ConnectionFlags, OutputFlags {
  noHeaders?: boolean;
  merge?: boolean;
  minify?: boolean;
  raw?: boolean;
  flatten?: boolean;
  current?: boolean;
}

const fileOf = ({ kubeconfig }: ConfigFlags): { kubeconfig: string | undefined } => ({
  kubeconfig: kubeconfig || undefined,
});

export function runCurrentContext(flags: ConfigFlags): void {
  new Columns().print([[currentContext(flags)]]);
}

function currentContext(flags: ConfigFlags): string {
  const config = loadKubeconfig(fileOf(flags));
  if (config.currentContext === undefined) throw new ConfigError(`${config.title}: no current-context is set`);
  return config.currentContext;
}

export function runGetContexts(names: string[], flags: ConfigFlags): void {
  const all = listContexts(fileOf(flags));
  const known = all.map(({ name }) => name);
  for (const name of names.filter((each) => !known.includes(each)))
    printError(`there is no context ${JSON.stringify(name)}${didYouMean(name, known)}`);
  const shown = all.filter(({ name }) => names.length === 0 || names.includes(name));
  if (flags.output?.name === 'name') return new Columns().print(shown.map(({ name }) => [name]));
  const rows = shown.map(({ current, name, cluster = '', user = '', namespace = '' }) => [
    current ? '*' : ' ',
    name,
    cluster,
    user,
    namespace,
  ]);
  new Columns().print(
    flags.noHeaders === true ? rows : [['CURRENT', 'NAME', 'CLUSTER', 'AUTHINFO', 'NAMESPACE'], ...rows],
  );
}

export function runView(flags: ConfigFlags): void {
  const { minify, raw, flatten } = flags;
  if (flags.merge === false && !flags.kubeconfig) throw new KeelsonError('--merge=false needs --kubeconfig');
  const printer = new Printer(flags, { keepsOrder: true });
  printer.document(viewKubeconfig({ ...fileOf(flags), context: flags.context || undefined, minify, raw, flatten }));
}

export async function runUseContext(name: string, flags: ConfigFlags): Promise<void> {
  await switchContext(name, { ...fileOf(flags), onWarning: printWarning });
  print(`Switched to context ${JSON.stringify(name)}.\n`);
}

export async function runSetContext(given: string | undefined, flags: ConfigFlags): Promise<void> {
  if ((given === undefined) !== (flags.current === true))
    throw new KeelsonError('set-context needs either a name or --current');
  const name = given ?? currentContext(flags);
  const { cluster, user, namespace } = flags;
  const outcome = await setContext(name, { ...fileOf(flags), cluster, user, namespace, onWarning: printWarning });
  print(`Context ${JSON.stringify(name)} ${outcome}.\n`);
}
