// A real API server's verdict on an object. `npm run mutants` uses this too, so it imports nothing from Vitest.
import { apply } from '../../src/apply/apply.js';
import { ApiError, KeelsonError, NetworkError, UnknownKindError } from '../../src/core/errors.js';
import { jsonEqual } from '../../src/core/json/data.js';
import { isDnsLabel } from '../../src/core/names.js';
import { Namespace } from './objects.js';

export interface Verdict {
  /**
   * `depends` means that the answer came from the cluster's state, such as a missing class or an allocated port, and `none`
   * that the server could not be asked, or gave no answer.
   */
  outcome: 'accepted' | 'refused' | 'depends' | 'none';
  message: string;
  /** The server's reasons, one for each field. A value of the wrong type or an unknown field gives none. */
  causes: { field?: string; message?: string }[];
}

/** Refusals that come from the addresses and ports that this cluster has, or has given out. */
const OF_ALLOCATION =
  /failed to allocate|not in the valid range|already allocated|not configured (?:on this cluster|for dual-stack)/;

/** Refusals by the admission plugins that read the cluster's classes, or a namespace's labels. */
const OF_STORED_OBJECTS =
  /no PriorityClass with name (?!system-)|RuntimeClass ".*" not found|is already marked as default|violates PodSecurity/s;

/** A default cluster's ServiceAccount plugin fills in that name, and the control plane of the tests runs without it. */
const OF_ADMISSION = /must not be specified when serviceAccountName is not set$/;

/**
 * The verdict of a strict dry-run create, in the client's namespace. With `old`, that object is applied for real, `object`
 * is applied over it as a dry run, and `old` is deleted again. An unforeseen error of keelson's own is thrown.
 */
export async function serverVerdict(kube, object, old?): Promise<Verdict> {
  if (old === undefined) return verdictOf(() => dryRunCreate(kube, object));
  if (object.aggregationRule && !jsonEqual(object.rules, old.rules))
    return noVerdict("apply does not send an aggregated ClusterRole's rules");
  // A stored LimitRange or ResourceQuota changes the verdicts in its namespace, so each update has its own.
  const own = await inNewNamespace(kube);
  const stored = movedTo(own.namespace, old);
  const storing = await verdictOf(() => applyOne(own, stored));
  if (storing.outcome !== 'accepted') return noVerdict(`the older object was not stored: ${storing.message}`);
  try {
    const options = { dryRun: 'server', fieldValidation: 'Strict' } as const;
    return await verdictOf(() => applyOne(own, movedTo(own.namespace, object), options));
  } finally {
    await own.patch(stored, { merge: { metadata: { finalizers: null } } });
    await own.delete(stored);
    if (stored.kind === 'Namespace') await finalizeNamespace(own, stored.metadata.name);
  }
}

/** No controller runs here, so a deleted Namespace would stay, and the next of its name would be a terminating one. */
async function finalizeNamespace(kube, name: string) {
  const body = { ...(await kube.get(Namespace, { name })), spec: {} };
  await kube.request({ method: 'PUT', path: `/api/v1/namespaces/${name}/finalize`, body });
}

const noVerdict = (message: string): Verdict => ({ outcome: 'none', message, causes: [] });

/** Rejects with the object's own error, and not with that of the whole apply. */
const applyOne = (kube, object, options = {}) =>
  apply(kube, [object], options).catch((error) => Promise.reject(error.cause ?? error));

/** A client like `kube`, in a namespace that has just been made. */
export async function inNewNamespace(kube) {
  const { metadata } = await kube.create({ ...Namespace, metadata: { generateName: 't-' } });
  return kube.with({ namespace: metadata.name });
}

/** The request is a raw one, since the client's own `create` refuses some malformed objects before it sends them. */
async function dryRunCreate(kube, object) {
  const { apiVersion, plural, namespaced } = await kube.resolve({ apiVersion: object.apiVersion, kind: object.kind });
  const scope = namespaced ? `/namespaces/${kube.namespace}` : '';
  await kube.request({
    method: 'POST',
    path: `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}${scope}/${plural}`,
    query: { dryRun: 'All', fieldValidation: 'Strict' },
    body: movedTo(kube.namespace, object),
  });
}

/** A namespace that could not exist stays as it is, and the server refuses it. */
function movedTo(namespace: string, object) {
  const given = object.metadata?.namespace;
  const canExist = typeof given === 'string' && isDnsLabel(given);
  return canExist ? { ...object, metadata: { ...object.metadata, namespace } } : object;
}

async function verdictOf(write: () => Promise<unknown>): Promise<Verdict> {
  try {
    await write();
    return { outcome: 'accepted', message: 'accepted', causes: [] };
  } catch (error) {
    if (error instanceof UnknownKindError) return { outcome: 'refused', message: error.message, causes: [] };
    // The server resets the stream when its validation panics, as it does on some malformed CRDs. It stores nothing.
    if (error instanceof NetworkError && error.message.includes('NGHTTP2_INTERNAL_ERROR'))
      return { outcome: 'refused', message: error.message, causes: [] };
    // `apply` can make no patch for an item that lacks its merge key, and neither can kubectl.
    if (error instanceof KeelsonError && error.message.endsWith('by which its list is merged'))
      return noVerdict(error.message);
    if (!(error instanceof ApiError)) throw error;
    const { message, reason, status } = error;
    // The server looks for a namesake only after the object has passed validation.
    if (reason === 'AlreadyExists') return { outcome: 'accepted', message, causes: [] };
    const causes = status.details?.causes ?? [];
    const isOfAdmission = causes.length > 0 && causes.every((cause) => OF_ADMISSION.test(cause.message));
    const depends = isOfAdmission || OF_ALLOCATION.test(message) || OF_STORED_OBJECTS.test(message);
    return { outcome: depends ? 'depends' : 'refused', message, causes };
  }
}
