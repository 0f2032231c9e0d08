// How a build tells `check` which instructions of its kustomizations had an effect. The list is a hidden property of the
// build's result and of each of its sources, so that it survives when a caller joins or filters the arrays of builds.
import type { SourceLocation } from '../source.js';

/** One use of an instruction, such as a patch or an entry of `images`. A base that is included twice gives two. */
export interface InstructionUse {
  source: SourceLocation;
  /** Says why this use had no effect. It is absent if it had one. */
  idle?: Idleness | undefined;
}

export interface Idleness {
  problem: string;
  /** Gives `; ADVICE`, or `''`. It may search the whole build, so it is called only for a finding. */
  hint?: (() => string) | undefined;
}

type UseLister = () => InstructionUse[];

const USES = Symbol.for('keelson.instructionUses');

/** Lets `instructionUsesOf` find a build's instructions through `holder`, which is its result or one of its sources. */
export function noteInstructionUses(holder: object, list: UseLister): void {
  Object.defineProperty(holder, USES, { value: list });
}

/** The uses of instructions in each build that has contributed to an input. */
export function instructionUsesOf(input: object): InstructionUse[] {
  const { sources = [] } = input as { sources?: readonly unknown[] };
  const listers = new Set([input, ...sources].map((holder) => (holder as { [USES]?: UseLister } | undefined)?.[USES]));
  return [...listers].flatMap((list) => list?.() ?? []);
}
