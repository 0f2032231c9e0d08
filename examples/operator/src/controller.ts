import { type Client, healthOf, type ObjectOf } from 'keelson';
import { defineController } from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Secret } from 'keelson/kinds/core/v1';

import { Monitor } from './api.js';

type Monitor = ObjectOf<typeof Monitor>;

const PROBE = `while :; do
  while read -r url; do curl -fsS -o /dev/null -m "$TIMEOUT" --oauth2-bearer "$TOKEN" "$url"; done </targets/urls
  sleep "$EVERY"
done`;

/** `tokenVersion` is in the template, so that a new token restarts the Pod. */
function proberOf({ metadata: { name }, spec }: Monitor, tokenVersion = '') {
  const labels = { 'uptime.example/monitor': name };
  const env = [
    { name: 'EVERY', value: String(spec.everySeconds) },
    { name: 'TIMEOUT', value: String(spec.timeoutSeconds) },
    {
      name: 'TOKEN',
      valueFrom: spec.tokenSecret ? { secretKeyRef: { name: spec.tokenSecret, key: 'token' } } : undefined,
    },
  ];
  const volumeMounts = [{ name: 'targets', mountPath: '/targets' }];
  const containers = [
    { name: 'probe', image: 'curlimages/curl:8.11.1', command: ['sh', '-c', PROBE], env, volumeMounts },
  ];
  const template = {
    metadata: { labels, annotations: { 'uptime.example/token-version': tokenVersion } },
    spec: { containers, volumes: [{ name: 'targets', configMap: { name } }] },
  };
  return Deployment({ metadata: { name }, spec: { selector: { matchLabels: labels }, template } });
}

/** The board is in the operator's namespace, where no Monitor can own it. So a finalizer takes each entry out. */
async function postOnBoard(kube: Client, { metadata }: Monitor, state?: string): Promise<void> {
  const data = state === undefined ? {} : { [`${metadata.namespace}.${metadata.name}`]: state };
  await kube.serverSideApply(ConfigMap({ metadata: { name: 'board' }, data }), {
    fieldManager: metadata.uid,
    force: true,
  });
}

export const monitors = defineController({
  for: Monitor,
  owns: [ConfigMap, Deployment],
  failureCondition: 'Ready',
  references: [{ kind: Secret, names: ({ spec }) => spec.tokenSecret }],
  finalizer: { name: 'uptime.example/board', cleanup: (monitor, { kube }) => postOnBoard(kube, monitor) },

  async reconcile(monitor, { applyChildren, status, cache, kube, recordEvent }) {
    const { urls, tokenSecret } = monitor.spec;
    const secret = tokenSecret ? cache.get(Secret, { name: tokenSecret }) : undefined;
    if (tokenSecret && !secret?.data?.['token']) {
      const problem = { reason: 'NoToken', message: `the Secret ${tokenSecret} has no key "token"` };
      status.condition({ type: 'Ready', status: false, ...problem });
      return recordEvent({ type: 'Warning', ...problem });
    }
    const [, prober] = await applyChildren([
      ConfigMap({ metadata: { name: monitor.metadata.name }, data: { urls: `${urls.join('\n')}\n` } }),
      proberOf(monitor, secret?.metadata.resourceVersion),
    ]);
    const { state, reason: message } = healthOf(prober);
    status.set({ targets: urls.length });
    status.condition({
      type: 'Ready',
      status: state === 'ready',
      reason: state === 'ready' ? 'Probing' : 'Starting',
      message,
    });
    await postOnBoard(kube, monitor, state);
  },
});
