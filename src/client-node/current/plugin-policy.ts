// Which credential plugins may run: https://kubernetes.io/docs/reference/kubectl/kuberc/
import { existsSync, readFileSync } from 'node:fs';
import { join, normalize, resolve } from 'node:path';

import { parseDocument } from '../../config/kubeconfig/load.js';
import { homeFolder } from '../../config/user-folders.js';
import { ConfigError } from '../../core/errors.js';
import { findProgram, pathFolders } from '../../files/find-program.js';

/** Whether all credential plugins may run, none, or those of a list. */
export type ExecCredentialPluginPolicyType = 'AllowAll' | 'DenyAll' | 'Allowlist';

/** One credential plugin that may run, by its `command`. */
export interface ExecCredentialPluginAllowlistEntry {
  readonly command?: string;
  /** The older word for `command`. */
  readonly name?: string;
}

/** Which credential plugins a kubeconfig may run. By default all. */
export interface ExecCredentialPluginPolicy {
  readonly credentialPluginPolicy?: ExecCredentialPluginPolicyType | '';
  readonly credentialPluginAllowlist?: readonly ExecCredentialPluginAllowlistEntry[];
}

/** The policy does not let a kubeconfig's credential plugin run. */
export class ExecCredentialPluginDeniedError extends Error {
  override readonly name = 'ExecCredentialPluginDeniedError';

  constructor(
    readonly command: string,
    reason: string,
  ) {
    super(`the credential plugin ${command} may not run: ${reason}`);
  }
}

/** Throws if a policy is malformed, or contradicts itself. */
export function validateExecCredentialPluginPolicy(policy?: ExecCredentialPluginPolicy | null): void {
  const { credentialPluginPolicy: mode, credentialPluginAllowlist: list } = policy ?? {};
  const refuse = (problem: string): never => {
    throw new ConfigError(`credentialPluginPolicy: ${problem}`);
  };
  if (mode && !['AllowAll', 'DenyAll', 'Allowlist'].includes(mode)) refuse(`there is no policy "${mode}"`);
  if (mode !== 'Allowlist') return list ? refuse('only Allowlist takes a credentialPluginAllowlist') : undefined;
  if (!Array.isArray(list) || list.length === 0) refuse('Allowlist needs at least one entry; DenyAll allows none');
  for (const [index, entry] of list!.entries()) {
    const command = entry?.command || entry?.name;
    if (!command || (entry.command && entry.name)) refuse(`entry ${index + 1} needs either a command or a name`);
    if (normalize(command!) !== command)
      refuse(`the path of entry ${index + 1} must be written ${normalize(command!)}`);
  }
}

/** Reads the policy in the text of a kuberc file. */
export function parseKubercExecCredentialPluginPolicy(content: string): ExecCredentialPluginPolicy {
  const preference = parseDocument(content, 'the kuberc');
  const fields = Object.entries(preference).filter(
    ([key, value]) => key.startsWith('credentialPlugin') && value !== null,
  );
  const policy = Object.fromEntries(fields) as ExecCredentialPluginPolicy;
  validateExecCredentialPluginPolicy(policy);
  return policy;
}

/** Reads the policy from a kuberc file. A file that was named must exist; the default one need not. */
export function readKuberc(given: string | undefined): ExecCredentialPluginPolicy | undefined {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (given === undefined && (KUBERC === 'off' || KUBECTL_KUBERC === 'false')) return undefined;
  const [named, home] = [given ?? (KUBERC || undefined), homeFolder()];
  const file = named ?? (home && join(home, '.kube', 'kuberc'));
  if (file === undefined || (named === undefined && !existsSync(file))) return undefined;
  return parseKubercExecCredentialPluginPolicy(readFileSync(file, 'utf8'));
}

/**
 * Returns the command to run, or throws if the policy denies it. Under an allowlist the result is a full path, so that
 * a `PATH` in the plugin's `env` cannot select another program.
 */
export function permitted(policy: ExecCredentialPluginPolicy | undefined, command: string): string {
  const { credentialPluginPolicy: mode, credentialPluginAllowlist: list = [] } = policy ?? {};
  if (mode === 'DenyAll') throw new ExecCredentialPluginDeniedError(command, 'the policy is DenyAll');
  if (mode !== 'Allowlist') return command;
  const locate = (name: string): string | undefined =>
    /[\\/]/.test(name) ? resolve(name) : findProgram(name, pathFolders());
  const path = locate(command);
  if (path !== undefined && list.some((entry) => locate(entry.command || entry.name!) === path)) return path;
  throw new ExecCredentialPluginDeniedError(command, 'it is not on the allowlist');
}
