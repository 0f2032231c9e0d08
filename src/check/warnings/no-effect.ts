// The `no-effect` rule. A build has noted what each of its instructions did: see `kustomize/effects/`.
import { type InstructionUse, instructionUsesOf } from '../../core/build-notes/instructions.js';
import type { ApplyInput } from '../../core/manifest-input.js';
import { type SourceLocation, withLocation } from '../../core/source.js';
import type { Finding } from '../finding.js';

/** A hint searches the build, so only this many findings get one. That keeps the work linear. */
const MAX_HINTS = 100;

/**
 * The instructions that have had an effect in any of several builds. A component's patch may be meant for only some of
 * the overlays that use it, so a check of all of them drops the `no-effect` findings that `disproves` picks out.
 */
export class EffectiveInstructions {
  readonly #places = new Set<string>();

  /** Learns from one build, and keeps none of its objects. */
  add(built: ApplyInput): void {
    for (const { source, idle } of instructionUsesOf(built)) if (idle === undefined) this.#places.add(keyOf(source));
  }

  disproves({ rule, source }: Pick<Finding, 'rule' | 'source'>): boolean {
    // A kustomization that was given as data has no lines to tell its instructions apart, and is used only once.
    return rule === 'no-effect' && source?.line !== undefined && this.#places.has(keyOf(source));
  }
}

/** One finding for each instruction that had no effect in any of its uses, in the builds that made the input. */
export function idleInstructions(input: ApplyInput): Finding[] {
  const effective = new EffectiveInstructions();
  effective.add(input);
  const idleUses = new Map<string, InstructionUse>();
  for (const use of instructionUsesOf(input)) {
    if (use.idle === undefined || effective.disproves({ rule: 'no-effect', source: use.source })) continue;
    const key = use.source.line === undefined ? String(idleUses.size) : keyOf(use.source);
    if (!idleUses.has(key)) idleUses.set(key, use);
  }
  return [...idleUses.values()].map(({ source, idle }, index) => ({
    severity: 'warning',
    rule: 'no-effect',
    message: idle!.problem + ((index < MAX_HINTS && idle!.hint?.()) || ''),
    path: '',
    source,
  }));
}

function keyOf(source: SourceLocation): string {
  return withLocation('', source);
}
