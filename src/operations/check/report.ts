import { resolve } from 'node:path';

import type { Finding } from '../../check/finding.js';
import { SourceLines } from '../../check/source-lines.js';
import { isManifestError } from '../../core/errors.js';
import { withoutIndexes } from '../../core/json/field-path.js';
import { decodeText } from '../../core/text.js';
import { readInputFile } from '../../manifests/read-file.js';

/** The result of `checkFiles`. */
export interface CheckReport {
  findings: Finding[];
  /** How many objects were read, and matched the selector. */
  objectCount: number;
  /** The kustomizations that were found for `kustomizationsIn`, or named if there are several. Otherwise it is empty. */
  kustomizations: string[];
  /** The files that were checked for `plainManifests`. */
  plainManifests: string[];
  /** Those of `kustomizations` in which a finding came up. */
  foundIn(finding: Finding): string[];
  /** The text of a finding's line. It is `undefined` if the line could hold a Secret's value, or is not at hand. */
  lineOf(finding: Finding): string | undefined;
  /** For a finding in the output of `helm template`, the template that its document came from. */
  templateOf(finding: Finding): string | undefined;
}

/** Gathers findings. What several kustomizations owe to one line of a shared base is kept once. */
export class ReportBuilder {
  objectCount = 0;
  readonly #foundIn = new Map<Finding, string[]>();
  readonly #firstByCause = new Map<string, Finding>();

  add(findings: readonly Finding[], kustomization?: string): void {
    for (const finding of findings) {
      const cause = kustomization === undefined ? undefined : causeOf(finding);
      const first = cause === undefined ? undefined : this.#firstByCause.get(cause);
      const earlier = first && this.#foundIn.get(first);
      if (earlier === undefined || earlier[0] === kustomization) {
        this.#foundIn.set(finding, kustomization === undefined ? [] : [kustomization]);
        if (cause !== undefined && first === undefined) this.#firstByCause.set(cause, finding);
      } else if (earlier.at(-1) !== kustomization) {
        earlier.push(kustomization!);
      }
    }
  }

  /** `contents` are the files that need not be read again, by name. Others are looked for from `cwd`. */
  finish(
    scope: Pick<CheckReport, 'kustomizations' | 'plainManifests'>,
    contents: ReadonlyMap<string, Uint8Array>,
    cwd: string,
  ): CheckReport {
    const files = new Map<string, SourceLines | undefined>();
    const linesOf = (file: string): SourceLines | undefined => {
      try {
        return new SourceLines(decodeText(contents.get(file) ?? readInputFile(resolve(cwd, file), file), file), file);
      } catch (error) {
        if (isManifestError(error)) return undefined;
        throw error;
      }
    };
    const linesAround = ({ source: { file, line } = {} }: Finding): SourceLines | undefined => {
      if (file === undefined || line === undefined) return undefined;
      if (!files.has(file)) files.set(file, linesOf(file));
      return files.get(file);
    };
    return {
      findings: [...this.#foundIn.keys()],
      objectCount: this.objectCount,
      ...scope,
      foundIn: (finding) => this.#foundIn.get(finding) ?? [],
      lineOf: (finding) => linesAround(finding)?.safeLineOf(finding),
      templateOf: (finding) => linesAround(finding)?.templateOf(finding),
    };
  }
}

/**
 * An overlay renames objects and adds items to lists, so names and indexes do not identify a cause. A warning's text varies
 * with the build's other objects. An error's varies only in what it quotes, and in the advice after its semicolon.
 */
function causeOf({ severity, rule, object, path, source, message }: Finding): string {
  const place = source?.line === undefined ? [source?.file, message] : [source.file, source.line, source.column];
  const problem = severity === 'error' ? message.split(/; | \(for /)[0]!.replace(/"[^"]*"/g, '') : '';
  return JSON.stringify([rule, object?.kind, withoutIndexes(path), place, problem]);
}
