// An instruction that matches nothing loses no data, so a build is quiet about it. Each step notes here whether its
// instruction had an effect, and `check` reports those that never had one.
import { type Idleness, type InstructionUse, noteInstructionUses } from '../../core/build-notes/instructions.js';
import type { Manifests } from '../../core/object.js';
import { didYouMean } from '../../core/suggest.js';
import { locate, type Place } from '../../yaml/nodes.js';
import { authored } from '../blame/trace.js';
import type { SelectorConfig } from '../config/shapes.js';
import type { FieldSpec } from '../resource/field-spec.js';
import type { Resource } from '../resource/resource.js';
import type { ResourceSelector } from '../resource/select.js';
import { selectorHint } from './hints.js';

/** What the instructions of one build have done. Places and hints are worked out only if `check` asks. */
export class Effects {
  readonly #uses: { place: Place; idle: Idleness | undefined }[] = [];
  readonly #void = new Set<Place>();
  readonly #exempt = new Set<Place['source']>();
  #exemptsAll = false;

  /** Notes one use of the instruction at `place`. `problem` and `hint` describe it if it has had no effect. */
  note(place: Place, hasEffect: boolean, problem: string, hint?: () => string): void {
    if (!this.#void.has(place)) this.#uses.push({ place, idle: hasEffect ? undefined : { problem, hint } });
  }

  /** Notes an instruction that can have no effect, whatever it goes on to match. */
  noteVoid(place: Place, problem: string): void {
    this.note(place, false, problem);
    this.#void.add(place);
  }

  /** Notes whether a `target`, a `select` or a `reject`, which `field` names, has matched any of `resources`. */
  noteSelector(field: string, selector: ResourceSelector, isMatched: boolean, resources: readonly Resource[]): void {
    const problem = isMatched ? '' : `the ${field} ${describeSelector(selector.config)} matches no object`;
    this.note(selector.config.place, isMatched, problem, () => selectorHint(selector, resources));
  }

  /** Notes whether a transformer that follows field specs has found a field to write to. */
  noteFieldSpecs(place: Place, hasWritten: boolean, specs: readonly FieldSpec[], resources: readonly Resource[]): void {
    const reason =
      specs.length === 0
        ? 'the transformer has no fieldSpecs'
        : resources.length === 0
          ? 'the kustomization has no objects'
          : 'no object has a field for it';
    this.note(place, hasWritten, `this is set nowhere, since ${reason}`);
  }

  /** Notes a field that kustomize ignores, as it does an unknown one in a plugin's configuration. */
  readonly noteUnknownField = (key: string, place: Place, known: readonly string[]): void =>
    this.note(place, false, `the unknown field ${JSON.stringify(key)} is ignored`, () => didYouMean(key, known));

  /** Leaves out the instructions of the kustomization at `place`, and those in the files that it names. */
  exempt({ source }: Place): void {
    this.#exempt.add(source);
  }

  exemptAll(): void {
    this.#exemptsAll = true;
  }

  attachTo(built: Manifests): Manifests {
    const list = (): InstructionUse[] =>
      this.#uses
        .filter(({ place }) => !this.#isExempt(place))
        .map(({ place, idle }) => ({ source: locate(authored(place)), idle }));
    if (this.#uses.length > 0 && !this.#exemptsAll)
      for (const holder of [built, ...built.sources]) noteInstructionUses(holder, list);
    return built;
  }

  #isExempt({ source }: Place): boolean {
    return this.#exempt.has(source) || (source.origin !== undefined && this.#isExempt(source.origin.entry));
  }
}

function describeSelector(config: SelectorConfig): string {
  const parts = Object.entries(config).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  return `{${parts.flatMap(([part, text]) => (text === '' ? [] : `${part}: ${JSON.stringify(text)}`)).join(', ')}}`;
}
