// A throwaway etcd and kube-apiserver for tests: the counterpart of controller-runtime's envtest.
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { apply } from '../apply/apply.js';
import { createClient } from '../client/create-client.js';
import { poll } from '../core/async/poll.js';
import { ConfigError, messageOf, TimeoutError } from '../core/errors.js';
import type { ApplyInput } from '../core/manifest-input.js';
import { checkOptions } from '../core/options.js';
import { startControllers } from './controllers.js';
import { installControlPlane, type InstallOptions } from './install.js';
import { launch, type Launched } from './launch.js';
import { logTail } from './log-tail.js';
import type { ControlPlanePrograms } from './programs.js';
import { startSupervisor, type Supervisor } from './supervisor.js';
import { type LocalWebhooks, localWebhooks, splitOffAdmission } from './webhooks/local-webhooks.js';

/** What `startControlPlane` takes. */
export interface ControlPlaneOptions extends InstallOptions {
  /**
   * `true` runs the garbage collector and the namespace controller, so that deletions cascade. A list names more of
   * kube-controller-manager's controllers to run beside those, such as `['deployment', 'replicaset']`.
   */
  controllers?: boolean | readonly string[] | undefined;
  /**
   * Objects to apply before any controller starts. The garbage collector takes up to 30 s to notice a CRD that comes
   * later.
   */
  manifests?: ApplyInput | undefined;
  /**
   * Whether the server calls admission webhooks. By default it does not, so that no applied manifest can make it
   * connect to another host. `'local'` also points the admission and conversion webhooks in `manifests` at this
   * process; see `LocalWebhooks`.
   */
  webhooks?: boolean | 'local' | undefined;
  /** More flags for kube-apiserver, such as `'--feature-gates=…'`. */
  apiServerFlags?: readonly string[] | undefined;
  /** How long the server may take to become ready, not counting an installation. By default 120,000. */
  timeoutMs?: number | undefined;
}

/** A running etcd and kube-apiserver. There are no nodes, so no Pod ever runs. */
export interface ControlPlane {
  /** The path of an administrator's kubeconfig, for `createClient({ kubeconfig })` or for kubectl. */
  readonly kubeconfig: string;
  /** The API server's URL. */
  readonly server: string;
  /** Kills the API server, as a crash would, and resolves when another is ready at the same URL, with the same data. */
  restart(): Promise<void>;
  /** Ends the programs and removes their files. The same happens when this process ends, in whatever way. */
  stop(): Promise<void>;
}

/**
 * How a Go program reports that its port is taken, on POSIX and on Windows. The launch is then tried with other ports.
 */
const PORT_TAKEN = /address already in use|Only one usage of each socket address/;
const OPTION_NAMES = [
  'controllers',
  'manifests',
  'webhooks',
  'apiServerFlags',
  'timeoutMs',
  'cacheDir',
  'onProgress',
  'signal',
];
const DEFAULT_TIMEOUT_MS = 120_000;
const POLL_MS = 100;
const MAX_LAUNCHES = 3;

/**
 * Starts a throwaway Kubernetes API server on loopback. On first use it may install the programs; see
 * `installControlPlane`.
 *
 * @example
 * const plane = await startControlPlane();
 * const kube = createClient({ kubeconfig: plane.kubeconfig });
 * await plane.stop();
 */
export function startControlPlane(
  options: ControlPlaneOptions & { webhooks: 'local' },
): Promise<ControlPlane & LocalWebhooks>;
export function startControlPlane(options?: ControlPlaneOptions): Promise<ControlPlane>;
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  checkOptions('startControlPlane', options, OPTION_NAMES, { webhooks: [true, false, 'local'] });
  options.signal?.throwIfAborted();
  const { controllers, cacheDir, onProgress, signal } = options;
  const programs = await installControlPlane({ controllers, cacheDir, onProgress, signal });
  // The ServiceAccount plugin refuses a Pod whose namespace has no default ServiceAccount, and no controller here makes
  // one.
  const disabled = [
    'ServiceAccount',
    ...(options.webhooks ? [] : ['MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook']),
  ];
  const flags = [`--disable-admission-plugins=${disabled.join(',')}`, ...(options.apiServerFlags ?? [])];

  for (let launches = 1; ; launches++) {
    const supervisor = await startSupervisor(join(tmpdir(), 'keelson-control-plane-'));
    try {
      const launched = await launch(supervisor, programs, flags);
      await awaitReady(supervisor, launched, options);
      const local = options.webhooks === 'local' ? await localWebhooks(supervisor.folder) : undefined;
      await applyManifestsAndStartControllers(supervisor, programs, launched.kubeconfig, local, options);
      supervisor.unref();
      return { ...controlsOf(supervisor, launched, options.timeoutMs), ...local };
    } catch (error) {
      await supervisor.stop();
      if (launches === MAX_LAUNCHES || !PORT_TAKEN.test(messageOf(error))) throw error;
    }
  }
}

async function applyManifestsAndStartControllers(
  supervisor: Supervisor,
  { controllerManager }: ControlPlanePrograms,
  kubeconfig: string,
  local: LocalWebhooks | undefined,
  { manifests, controllers = false, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: ControlPlaneOptions,
): Promise<void> {
  const kube = createClient({ kubeconfig });
  try {
    const [first, last] = local && manifests ? splitOffAdmission(local.routeWebhooks(manifests)) : [manifests];
    if (first !== undefined) await apply(kube, first, { signal });
    if (controllers !== false) {
      const others = controllers === true ? [] : controllers;
      await startControllers(kube, { supervisor, program: controllerManager!, kubeconfig, others, signal, timeoutMs });
    }
    if (last !== undefined) await apply(kube, last, { signal });
  } finally {
    kube.close();
  }
}

function controlsOf(supervisor: Supervisor, first: Launched, timeoutMs: number | undefined): ControlPlane {
  let launched = first;
  let restarting: Promise<void> | undefined;
  let isStopped = false;
  async function restart(): Promise<void> {
    if (isStopped) throw new ConfigError('the control plane is stopped');
    supervisor.ref();
    try {
      launched = await launched.relaunch();
      await awaitReady(supervisor, launched, { timeoutMs });
    } finally {
      if (!isStopped) supervisor.unref();
    }
  }
  return {
    kubeconfig: first.kubeconfig,
    server: first.server,
    restart: () => (restarting ??= restart().finally(() => (restarting = undefined))),
    stop(): Promise<void> {
      isStopped = true;
      return supervisor.stop();
    },
  };
}

async function awaitReady(supervisor: Supervisor, launched: Launched, options: ControlPlaneOptions): Promise<void> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const deadline = { ms: timeoutMs, error: () => new TimeoutError(`kube-apiserver was not ready in ${timeoutMs} ms`) };
  let endedProgram: string | undefined;
  void launched.ended.then((name) => (endedProgram = name));
  await poll({ firstPauseMs: POLL_MS, signal: options.signal, deadline }, async (_, signal) => {
    if (await isReady(launched.kubeconfig, signal)) return true;
    if (endedProgram === undefined) return undefined;
    throw new ConfigError(`${endedProgram} ended before it was ready: ${logTail(supervisor, endedProgram)}`);
  });
}

/**
 * Each check makes a new client, because the CA file that the kubeconfig names exists only once the server has written
 * it.
 */
async function isReady(kubeconfig: string, signal: AbortSignal): Promise<boolean> {
  let kube;
  try {
    kube = createClient({ kubeconfig, timeoutMs: 2000 });
    await kube.request({ path: '/readyz', signal });
    await kube.request({ path: '/api/v1/namespaces/default', signal });
    return true;
  } catch {
    return false;
  } finally {
    kube?.close();
  }
}
