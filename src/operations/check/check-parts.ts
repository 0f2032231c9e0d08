import { ClusterFacts, undefinedKindsOf } from '../../apply/check/cluster.js';
import { excuseUnknownFeatures } from '../../apply/check/unknown-server.js';
import { check } from '../../check/check.js';
import { checkRuleNames, type Finding, type RuleName } from '../../check/finding.js';
import { objectKeyOf, selectedBy } from '../../check/input.js';
import { minorVersionOf } from '../../check/kube-version.js';
import { EffectiveInstructions } from '../../check/warnings/no-effect.js';
import { isKeelsonError, isManifestError, KeelsonError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';
import type { KubeObjectInput, Manifests } from '../../core/object.js';
import { withoutCredentials } from '../../kustomize/context.js';
import type { BuildHost } from '../../kustomize/loader/host.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import type { CheckFilesOptions } from './options.js';
import { type CheckReport, ReportBuilder } from './report.js';
import { SharedCrds } from './shared-crds.js';
import { type CheckTarget, type Part, type Reading, TargetReader } from './targets.js';

/** As `checkFiles`, on a host for the disk. */
export async function checkFilesOn(
  host: BuildHost,
  target: CheckTarget,
  options: CheckFilesOptions,
): Promise<CheckReport> {
  const { cluster, build, signal = new AbortController().signal, onWarning } = options;
  const ignored = checkRuleNames(options.ignore ?? []);
  minorVersionOf(options.kubeVersion);
  const reader = new TargetReader(host, { ...build, signal });
  const schemas: Reading[] = [];
  for (const path of options.schemas ?? []) {
    const reading = await reader.readSchemas(path);
    if (reading.faults.length === 0 && !reading.manifests.objects.some(isCrd))
      onWarning?.(`${withoutCredentials(path)}: these schemas hold no CustomResourceDefinition`);
    schemas.push(reading);
  }
  const { parts, gone } = await reader.partsOf(target, options.against);
  const facts = cluster && (await ClusterFacts.read(cluster, signal, onWarning));
  const crds = schemas.flatMap(({ manifests }) => manifests.objects.filter(isCrd));

  const checker = new PartChecker(options, crds, facts);
  const findings = await checker.checkAll(parts, gone);
  const report = new ReportBuilder();
  const isShown = ({ rule }: { rule: RuleName }): boolean => !ignored.has(rule);
  // `--schemas` often names a folder that the input includes too.
  const ofInput = new Set([...findings.values()].flat().map(({ source }) => source?.file));
  const ofSchemas = schemas.flatMap(({ faults }) => faults).filter(({ source }) => !ofInput.has(source?.file));
  report.add(ofSchemas.filter(isShown));
  for (const part of [...parts, ...gone]) report.add(findings.get(part)?.filter(isShown) ?? [], part.kustomization);
  report.objectCount = checker.objectCount;
  // An input with no objects is more often a mistake, or a program that failed, than one that is meant to be empty.
  if (checker.objectCount === 0 && [...findings.values()].flat().length === 0)
    throw new KeelsonError('no objects passed to check');
  const kustomizations = parts.flatMap(({ kustomization }) => kustomization ?? []);
  return report.finish(kustomizations, reader.contents, host.cwd);
}

class PartChecker {
  objectCount = 0;
  readonly #options: CheckFilesOptions;
  readonly #crds: readonly KubeObjectInput[];
  readonly #definedKinds: ReadonlySet<string>;
  readonly #facts: ClusterFacts | undefined;
  readonly #kubeVersion: string | undefined;
  readonly #shared = new SharedCrds();
  /** The objects of every part so far. */
  readonly #identities = new Set<string>();

  constructor(options: CheckFilesOptions, crds: readonly KubeObjectInput[], facts: ClusterFacts | undefined) {
    this.#options = options;
    this.#crds = crds;
    this.#definedKinds = new Set(crds.map(definedGroupKindOf));
    this.#facts = facts;
    this.#kubeVersion = options.kubeVersion ?? facts?.kubeVersion;
  }

  async checkAll(parts: readonly Part[], gone: readonly Part[]): Promise<Map<Part, Finding[]>> {
    const isSelected = selectedBy(this.#options.labelSelector);
    const findings = new Map<Part, Finding[]>();
    // A build is large, so it is kept for later only if it needs a CRD that a later kustomization may hold.
    const waiting = new Map<Part, Reading>();
    const effective = new EffectiveInstructions();
    for (const part of parts) {
      const reading = await part.read();
      const objects = reading.manifests.objects.map((object) =>
        isJsonObject(object.metadata) ? object : { ...object, metadata: {} },
      );
      this.objectCount += objects.filter(isSelected).length;
      if (parts.length > 1) {
        this.#shared.add(objects);
        effective.add(reading.manifests);
      }
      if (gone.length > 0) for (const object of objects) this.#identities.add(this.#objectKeyOf(object));
      if (this.#undefinedKindsOf(objects).length > 0) waiting.set(part, reading);
      else findings.set(part, await this.#check(part, reading));
    }
    for (const [part, reading] of waiting) {
      waiting.delete(part);
      findings.set(part, await this.#check(part, reading));
    }
    for (const [part, all] of findings)
      findings.set(
        part,
        all.filter((finding) => !effective.disproves(finding)),
      );
    if ([...findings.values()].flat().some(({ rule }) => rule === 'input')) return findings;
    for (const part of gone) findings.set(part, await this.#checkRemoval(part));
    return findings;
  }

  async #check(part: Part, { manifests, faults }: Reading): Promise<Finding[]> {
    const { kubeVersion, labelSelector, namespace } = this.#options;
    const older = await this.#readOlder(part);
    const findings = await check(manifests, {
      schemas: await this.#schemasFor(manifests.objects),
      kubeVersion: this.#kubeVersion,
      against: 'objects' in older ? older : undefined,
      labelSelector,
      namespace,
    });
    const all = [...faults, ...('objects' in older ? [] : older), ...findings];
    // An object that could not be read has not left the input.
    const isWhole = !all.some(({ rule }) => rule === 'input');
    const sound = all.filter(({ rule }) => isWhole || rule !== 'removed-object');
    return kubeVersion === undefined && this.#facts !== undefined ? excuseUnknownFeatures(sound, this.#facts) : sound;
  }

  /** A kustomization that is gone has removed its objects, except those that another now holds. */
  async #checkRemoval(part: Part): Promise<Finding[]> {
    const older = await this.#readOlder(part);
    if (!('objects' in older)) return [];
    const isGone = older.objects.map((object) => !this.#identities.has(this.#objectKeyOf(object)));
    const [objects, sources] = [
      older.objects.filter((_, at) => isGone[at]),
      older.sources.filter((_, at) => isGone[at]),
    ];
    const { labelSelector, namespace } = this.#options;
    return check([], { against: { objects, sources }, labelSelector, namespace });
  }

  /** An older version that is malformed gives a finding in its place, since the change under review may be its repair. */
  async #readOlder({ readOlder, kustomization }: Part): Promise<Manifests | Finding[]> {
    try {
      const older = await readOlder?.();
      for (const { message } of older?.warnings ?? []) this.#options.onWarning?.(message);
      return older ?? [];
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      const fault = [error, error.cause].find(isManifestError);
      if (fault === undefined || (fault.line === undefined && kustomization === undefined)) throw error;
      const message = `the older version cannot be read, so no object was judged as an update: ${error.message}`;
      return [{ severity: 'unchecked', rule: 'no-older-version', message, path: '' }];
    }
  }

  /** A kind's CRD comes from the part itself, or else from `schemas`, from another part, or from the cluster. */
  async #schemasFor(objects: readonly KubeObjectInput[]): Promise<KubeObjectInput[]> {
    const schemas = [...this.#crds];
    const missing = [];
    for (const groupKind of this.#undefinedKindsOf(objects)) {
      const crd = await this.#shared.bestFor(groupKind, objects, this.#kubeVersion);
      if (crd === undefined) missing.push(groupKind);
      else schemas.push(crd);
    }
    return [...schemas, ...((await this.#facts?.crdsOf(missing)) ?? [])];
  }

  #undefinedKindsOf(objects: readonly KubeObjectInput[]): string[] {
    return undefinedKindsOf(objects).filter((groupKind) => !this.#definedKinds.has(groupKind));
  }

  #objectKeyOf(object: KubeObjectInput): string {
    return objectKeyOf(object, this.#options.namespace);
  }
}
