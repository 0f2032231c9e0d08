/**
 * An object at generation 2 of a kind such as `Deployment.apps`. `status` may be text that lists conditions, each as
 * `Type=Status/Reason@observedGeneration`, and so may any `conditions` inside it.
 */
export function reported(groupKind, status, { spec = {}, ...metadata } = {}) {
  const [kind, ...group] = groupKind.split('.');
  return {
    apiVersion: group.length === 0 ? 'v1' : `${group.join('.')}/v1`,
    kind,
    metadata: { name: 'x', generation: 2, ...metadata },
    spec,
    status: spelledOut(typeof status === 'string' ? { conditions: status } : status),
  };
}

function spelledOut(value, key) {
  if (key === 'conditions' && typeof value === 'string') return value.split(' ').map(condition);
  if (Array.isArray(value)) return value.map((each) => spelledOut(each));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, spelledOut(each, name)]));
}

function condition(text) {
  const [, type, status, reason, generation] = /^(.+)=(\w*)(?:\/(\w+))?(?:@(\d+))?$/.exec(text);
  return { type, status, reason, observedGeneration: generation && Number(generation) };
}
