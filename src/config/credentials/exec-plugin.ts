// Credential plugins: https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
import { sep } from 'node:path';

import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { stringifyJson } from '../../core/json/stringify-json.js';
import { parse } from '../../yaml/parse.js';
import { Entry } from '../kubeconfig/entry.js';
import { bearer } from './credentials.js';
import type { Grant, Issuer } from './renewed-credentials.js';
import { isMatchingPair } from './stored-credentials.js';

const GROUP = 'client.authentication.k8s.io';
const MODES = ['Never', 'IfAvailable', 'Always'];

export interface ExecPluginOptions {
  onPluginOutput?: ((text: string) => void) | undefined;
  /**
   * Accepts any `apiVersion` or none, in the kubeconfig and in the plugin's output, as @kubernetes/client-node does.
   */
  takesAnyPlugin?: boolean;
}

/** The program that a kubeconfig's user names under `exec`. Its settings are checked at once, and it runs on demand. */
export class ExecPlugin implements Issuer {
  readonly #exec: Entry;
  readonly #apiVersion: string;
  readonly #mode: string;
  readonly #command: string;
  readonly #args: string[];
  readonly #env: Record<string, string>;
  readonly #cluster: JsonObject | undefined;
  readonly #options: ExecPluginOptions;
  /** Even with no terminal, a plugin can open a browser. */
  readonly mayPrompt = true;

  constructor(exec: Entry, cluster: Entry, options: ExecPluginOptions) {
    const command = exec.text('command') ?? exec.fail('it has no command');
    const apiVersion = exec.text('apiVersion');
    if (!options.takesAnyPlugin && apiVersion !== `${GROUP}/v1` && apiVersion !== `${GROUP}/v1beta1`) {
      exec.fail(`its apiVersion must be ${GROUP}/v1 or v1beta1; have the tool that wrote it write it again`);
    }
    this.#mode = exec.text('interactiveMode') ?? 'IfAvailable';
    if (!MODES.includes(this.#mode)) exec.fail(`its interactiveMode must be one of ${MODES.join(', ')}`);
    this.#exec = exec;
    this.#apiVersion = apiVersion ?? `${GROUP}/v1beta1`;
    this.#command = command.includes('/') || command.includes(sep) ? exec.path('command')! : command;
    this.#args = exec.texts('args');
    this.#env = Object.fromEntries(
      exec.inners('env').map((each) => [each.text('name') ?? each.fail('it has no name'), each.text('value') ?? '']),
    );
    this.#cluster = exec.flag('provideClusterInfo') ? clusterInfoOf(cluster) : undefined;
    this.#options = options;
  }

  get title(): string {
    return `the credential plugin ${this.#command}`;
  }

  async issue(signal: AbortSignal): Promise<Grant> {
    const interactive = this.#mode !== 'Never' && process.getBuiltinModule('node:tty').isatty(0);
    if (this.#mode === 'Always' && !interactive) this.#fail('needs a terminal, and standard input is none');
    const info = {
      kind: 'ExecCredential',
      apiVersion: this.#apiVersion,
      spec: { cluster: this.#cluster, interactive },
    };
    const { runPlugin } = await import('./run-plugin.js');
    const result = await runPlugin(this.#command, this.#args, {
      env: { ...process.env, ...this.#env, KUBERNETES_EXEC_INFO: stringifyJson(info) },
      interactive,
      onOutput: this.#options.onPluginOutput,
      signal,
    });
    if (typeof result !== 'string') {
      const hint = this.#exec.text('installHint')?.trim();
      return this.#fail(hint === undefined ? result.problem : `${result.problem}; ${hint}`);
    }
    return this.#grantIn(result);
  }

  /** Parses the ExecCredential that the plugin printed. No error quotes the output, which may hold a credential. */
  #grantIn(output: string): Grant {
    const reply = parseReply(output);
    const isStrict = !this.#options.takesAnyPlugin;
    if (!isJsonObject(reply) || (isStrict && reply['kind'] !== 'ExecCredential'))
      return this.#fail('did not print an ExecCredential');
    if (isStrict && reply['apiVersion'] !== this.#apiVersion)
      this.#fail(`did not answer in ${this.#apiVersion}, as configured`);
    const status = new Entry(reply, this.#exec.origin, `the answer of ${this.title}`).inner('status');
    const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
      (field) => status.text(field),
    );
    if (token === undefined && cert === undefined) status.fail('it has neither a token nor a certificate');
    const certificate =
      (cert ?? key) === undefined ? undefined : { cert: Buffer.from(cert ?? ''), key: Buffer.from(key ?? '') };
    if (certificate !== undefined && (!cert || !key || !isMatchingPair(certificate))) {
      status.fail('its clientCertificateData and clientKeyData are not a matching pair in PEM');
    }
    const expiresAt = expiry === undefined ? Infinity : Date.parse(expiry);
    if (Number.isNaN(expiresAt)) status.fail('its expirationTimestamp is not a time');
    return {
      authorization: token && bearer(token, (problem) => status.fail(`its token ${problem}`)),
      certificate,
      expiresAt,
    };
  }

  #fail(problem: string): never {
    return this.#exec.fail(`${this.#command} ${problem}`);
  }
}

function parseReply(output: string): Json | undefined {
  try {
    return parse(output);
  } catch {
    return undefined;
  }
}

function clusterInfoOf(cluster: Entry): JsonObject {
  const copied = ['server', 'tls-server-name', 'insecure-skip-tls-verify', 'proxy-url', 'disable-compression'];
  const extension = cluster.inners('extensions').find((each) => each.text('name') === `${GROUP}/exec`);
  const fields = [
    ...copied.map((field) => [field, cluster.data(field)] as const),
    ['certificate-authority-data', cluster.bytes('certificate-authority')?.toString('base64')] as const,
  ];
  const given = fields.filter((field): field is [string, Json] => Boolean(field[1]));
  return { ...Object.fromEntries(given), config: extension?.data('extension') ?? null };
}
