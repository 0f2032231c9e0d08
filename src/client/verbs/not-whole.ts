import { KeelsonError } from '../../core/errors.js';
import { checkKind, type Kind } from '../../core/kind.js';

const NOT_WHOLE = Symbol.for('keelson.notWhole');

/** A hidden mark, which does for callers without a compiler what the type `NotWhole` does. */
export function markNotWhole<Part extends object>(part: Part): Part {
  return Object.defineProperty(part, NOT_WHOLE, { value: true });
}

export function checkWhole<Given extends Kind<unknown, unknown>>(object: Given): Given {
  if (NOT_WHOLE in checkKind(object)) {
    throw new KeelsonError(
      `only the metadata or another part of this ${object.kind} was kept, so writing it would erase the rest`,
    );
  }
  return object;
}
