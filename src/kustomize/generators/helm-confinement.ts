// Keeps an untrusted kustomization from using helm to run programs, write files or read the caller's environment.
import { isJsonObject } from '../../core/json/data.js';
import { errorAt } from '../../yaml/nodes.js';
import { toData } from '../../yaml/parse.js';
import type { HelmChartConfig } from '../config/shapes.js';
import type { Loader } from '../loader/loader.js';
import { child } from '../resource/tree.js';

/** Template functions that read from outside the build. helm denies them to a chart, but not to `--name-template`. */
const ENVIRONMENT_FUNCTION = /\b(?:env|expandenv|getHostByName)\b/;

/**
 * Refuses a `nameTemplate` that uses one of those functions. Searching the text between `{{` and `}}` is enough, since
 * a Go template can call a function only by its literal name.
 */
export function checkNameTemplate({ nameTemplate, place }: HelmChartConfig): void {
  const [, actions = ''] = /^[^]*?\{\{([^]*)/.exec(nameTemplate.slice(0, nameTemplate.lastIndexOf('}}') + 1)) ?? [];
  const [name] = ENVIRONMENT_FUNCTION.exec(actions) ?? [];
  if (name !== undefined)
    throw errorAt(place, `nameTemplate may not use ${name}, which reads from outside the build; set releaseName`);
}

/**
 * The environment variables that put all of helm's folders inside a scratch folder. helm is never given `configHome`,
 * since it would run the plugins and credential helpers named there, and write files there. Only the registry logins
 * are copied from it.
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
