import type { ControllerRule } from '../controller/definition.js';
import type { CacheOptions, RunControllersOptions } from '../controller/options.js';
import type { DefinedController } from '../controller/run-controller.js';
import type { Kind } from '../core/kind.js';
import type { DefinitionOptions, Scope } from '../crd/options.js';
import type { AnyResource } from '../crd/resource.js';

/** An operator, in the form that `runControllers` takes, so that one value serves both. It may have webhooks alone. */
export interface Operator extends Omit<RunControllersOptions, 'caches'> {
  controllers?: readonly DefinedController[] | undefined;
  caches?: readonly (Omit<CacheOptions<unknown>, 'indexes'> & { indexes?: object | undefined })[] | undefined;
}

/** The versions of one kind, with the options of `definitionOf`. Its conversion is filled in from the webhooks. */
export interface VersionedResource extends Omit<DefinitionOptions, 'conversion'> {
  versions: readonly AnyResource[];
}

/** What RBAC and webhook rules need to know of a kind. */
export interface KindNames extends Kind<unknown, unknown> {
  plural?: string | undefined;
  scope?: Scope | undefined;
}

/** Where and how an operator is installed. */
export interface Installation {
  /** The name of its ServiceAccount, roles, webhook configurations and Deployment. */
  name: string;
  /** The namespace that it runs in. */
  namespace: string;
  /** The kinds whose CRDs it installs. A kind that it only uses gets none, since that CRD may be another project's. */
  resources?: readonly (AnyResource | VersionedResource)[] | undefined;
  /** Whether its reconciles call `recordEvent`. */
  events?: boolean | undefined;
  /** Further rights, across the cluster. Those of one controller belong in its own `rules`. */
  rules?: readonly ControllerRule[] | undefined;
  /**
   * The plural and scope of custom kinds that `defineResource` has not made. By default such a kind is taken to be
   * namespaced, and to have a regular plural. The kind of a webhook must have its plural here.
   */
  kinds?: readonly KindNames[] | undefined;
  /** Adds its Namespace and a Deployment of this image, and for webhooks a cert-manager Certificate and its Issuer. */
  image?: string | undefined;
}
