/** The options of `build`. */
export interface BuildOptions {
  /** Where relative paths start. By default the working directory. */
  cwd?: string | undefined;
  /** Builds from these files instead of the disk. Each key is a path, such as `app/kustomization.yaml`. */
  files?: Readonly<Record<string, string | Uint8Array>> | undefined;
  /** Gives kustomize's result even where that loses data. By default keelson keeps the data, and warns. */
  bugCompatible?: boolean | undefined;
  /** `none` lets a local kustomization read files outside its folder. By default `rootOnly`. */
  loadRestrictor?: 'rootOnly' | 'none' | undefined;
  /** Lets `helmCharts` run helm. */
  helm?: boolean | HelmOptions | undefined;
  /** Lets exec functions run. A kustomization can then run any program, so use it only on those you trust. */
  exec?: boolean | undefined;
  /** The order of objects where the kustomization has no `sortOptions`. By default `legacy`; `fifo` is as they were read. */
  order?: 'legacy' | 'fifo' | undefined;
  /** Does what `buildMetadata: [managedByLabel]` does. */
  managedByLabel?: boolean | undefined;
  /** Keeps the history of every value in the result, for `blame`. */
  history?: boolean | undefined;
  /** Aborting it stops running downloads and programs, and the build rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** How helm is run. As in kustomize, a chart's own `kubeVersion` and `apiVersions` win over these. */
export interface HelmOptions {
  /** By default `helm`. */
  command?: string | undefined;
  kubeVersion?: string | undefined;
  apiVersions?: readonly string[] | undefined;
  debug?: boolean | undefined;
}
