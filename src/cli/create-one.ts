// create namespace, create configmap and create secret.
import { LAST_APPLIED } from '../apply/client-side/last-applied.js';
import { KeelsonError } from '../core/errors.js';
import { type Json, setOwn } from '../core/json/data.js';
import { stringifyOrderedGoJson } from '../core/json/stringify-json.js';
import type { InputBase, KubeObjectInput } from '../core/object.js';
import {
  makeConfigMap,
  makeRegistrySecret,
  makeSecret,
  makeTlsSecret,
  type ConfigNaming,
  REGISTRY_SECRET,
} from '../operations/config-objects.js';
import type { DataSources, FileSource } from '../operations/data-sources.js';
import { withClient } from './connect.js';
import type { CreateFlags } from './create.js';
import { hasInput } from './input.js';
import { Printer } from './output.js';
import { dryRunSuffix, validationOf } from './run-flags.js';

interface MakeFlags extends CreateFlags {
  appendHash?: boolean;
  fromLiteral?: string[];
  fromFile?: string[];
  fromEnvFile?: string[];
  type?: string;
  cert: string;
  key: string;
  dockerServer?: string;
  dockerUsername?: string;
  dockerPassword?: string;
  dockerEmail?: string;
}

export type Makeable = 'namespace' | 'configmap' | 'generic' | 'tls' | 'docker-registry';

const MAKERS: Record<Makeable, (naming: ConfigNaming, flags: MakeFlags) => InputBase | Promise<InputBase>> = {
  namespace: ({ name }) => ({ kind: 'Namespace', apiVersion: 'v1', metadata: { name }, spec: {}, status: {} }),
  configmap: (naming, flags) => makeConfigMap({ ...naming, ...sourcesOf(flags) }),
  generic: (naming, flags) => makeSecret({ ...naming, ...sourcesOf(flags), type: flags.type }),
  tls: (naming, { cert, key }) => makeTlsSecret({ ...naming, certFile: cert, keyFile: key }),
  'docker-registry'(naming, flags) {
    const { fromFile, dockerServer: server, dockerUsername: username = '', dockerPassword: password = '' } = flags;
    if (fromFile === undefined)
      return makeRegistrySecret({ ...naming, server, username, password, email: flags.dockerEmail });
    const files = fromFile
      .map((file) => (file.includes('=') ? file : `${REGISTRY_SECRET.key}=${file}`))
      .map(fileSourceOf);
    return makeSecret({ ...naming, files, type: REGISTRY_SECRET.type });
  },
};

export async function runCreateOne(what: Makeable, name: string, flags: MakeFlags): Promise<void> {
  if (hasInput(flags) || flags.recursive === true || flags.selector || flags.raw !== undefined)
    throw new KeelsonError('-f, -k, -R, -l and --raw go with create alone, and not with a kind');
  if (name === '') throw new KeelsonError('a name is empty');
  const printer = new Printer(flags, { keepsOrder: true });
  const made = await MAKERS[what](
    { name, namespace: flags.namespace || undefined, appendHash: flags.appendHash },
    flags,
  );
  if (flags.saveConfig === true)
    made.metadata.annotations = { [LAST_APPLIED]: `${stringifyOrderedGoJson(made as unknown as Json)}\n` };

  const { dryRun, fieldManager = 'kubectl-create' } = flags;
  const write = { dryRun: dryRun === 'server', fieldManager, fieldValidation: validationOf(flags) };
  const object =
    dryRun === 'client' ? made : await withClient(flags, (kube) => kube.create(made as KubeObjectInput, write));
  printer.object(object, `created${dryRunSuffix(flags)}`);
}

function sourcesOf({ fromLiteral, fromFile: files, fromEnvFile: envFiles }: MakeFlags): DataSources {
  if (envFiles !== undefined && (fromLiteral ?? files) !== undefined)
    throw new KeelsonError('--from-env-file cannot be combined with --from-file or --from-literal');
  const literals: Record<string, string> = {};
  for (const [index, literal] of (fromLiteral ?? []).entries()) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(literal) ?? [];
    if (key === undefined) throw new KeelsonError(`--from-literal number ${index + 1} is no KEY=VALUE`);
    if (Object.hasOwn(literals, key)) throw new KeelsonError(`--from-literal number ${index + 1} repeats a key`);
    setOwn(literals, key, value);
  }
  return { literals, files: files?.map(fileSourceOf), envFiles };
}

function fileSourceOf(text: string, index: number): FileSource {
  const [key = '', path, more] = text.split('=');
  if (key === '' || path === '' || more !== undefined)
    throw new KeelsonError(`--from-file number ${index + 1} is no PATH or KEY=PATH`);
  return path === undefined ? text : { key, path };
}
