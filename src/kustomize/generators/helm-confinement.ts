// What keeps an untrusted kustomization from using helm to run programs, write files or read the caller's environment.
import { isJsonObject } from '../../core/json/data.js';
import { errorAt } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { HelmChartConfig } from '../config/shapes.js';
import type { Loader } from '../loader/loader.js';
import { child } from '../resource/tree.js';

/** helm withholds these from a chart's templates, but not from a name template. */
const ENVIRONMENT_FUNCTION = /\b(?:env|expandenv|getHostByName)\b/;

/** A template can call a function only by spelling its name between braces. */
export function checkNameTemplate({ nameTemplate, place }: HelmChartConfig): void {
  const [, actions = ''] = /^[^]*?\{\{([^]*)/.exec(nameTemplate.slice(0, nameTemplate.lastIndexOf('}}') + 1)) ?? [];
  const [name] = ENVIRONMENT_FUNCTION.exec(actions) ?? [];
  if (name !== undefined)
    throw errorAt(place, `nameTemplate may not use ${name}, which reads from outside the build; set releaseName`);
}

/**
 * The variables that put all of helm's folders in a scratch one. helm never sees `configHome`, since it would run the
 * plugins and credential helpers that are named there, and write beside them. It gets a copy of the registry logins.
 */
export async function helmEnvironment(
  { configHome, place }: HelmChartConfig,
  loader: Loader,
  scratch: string,
): Promise<Record<string, string>> {
  const { host } = loader.context;
  const env = {
    HELM_CONFIG_HOME: host.join(scratch, 'config'),
    HELM_CACHE_HOME: host.join(scratch, 'cache'),
    HELM_DATA_HOME: host.join(scratch, 'data'),
    HELM_PLUGINS: host.join(scratch, 'plugins'),
  };
  const path = `${configHome}/registry/config.json`;
  if (configHome === '' || loader.typeOf(configHome) === undefined) return env;
  loader.locate({ text: configHome, place }, 'folder');
  if (loader.typeOf(path) === undefined) return env;

  const logins = child((await loader.readDocuments({ text: path, place }, 'kubectl'))[0], 'auths');
  const auths = logins && toData(logins, 'kubectl');
  const copy = host.join(scratch, 'registry.json');
  host.system!.write(copy, JSON.stringify({ auths: auths !== undefined && isJsonObject(auths) ? auths : {} }));
  return { ...env, HELM_REGISTRY_CONFIG: copy };
}
