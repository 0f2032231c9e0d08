import { KeelsonError } from '../../core/errors.js';
import { addToGroup } from '../../core/json/data.js';
import { groupKindOf, type Kind } from '../../core/kind.js';
import type { ConversionWebhook } from './define.js';

type AnyKind = Kind<unknown, unknown>;

/** One call of an `up` or a `down`. */
export interface Step {
  from: AnyKind;
  to: AnyKind;
  convert: ConversionWebhook['up'];
}

const idOf = ({ apiVersion, kind }: AnyKind): string => `${apiVersion} ${kind}`;

/** The shortest chain of steps between any two versions of each kind. */
export class Chains {
  readonly #steps = new Map<string, Step[]>();
  readonly #chains = new Map<string, Map<string, Step[]>>();

  /** Throws if two versions have two conversions, or no chain, since the API server may ask for any pair. */
  constructor(webhooks: readonly ConversionWebhook[]) {
    for (const { kinds, up, down } of webhooks) {
      const [older, newer] = kinds;
      if (this.#steps.get(idOf(older))?.some(({ to }) => idOf(to) === idOf(newer)))
        throw new KeelsonError(`two webhooks convert ${idOf(older)} to ${newer.apiVersion}`);
      addToGroup(this.#steps, idOf(older), { from: older, to: newer, convert: up });
      addToGroup(this.#steps, idOf(newer), { from: newer, to: older, convert: down });
    }
    const versions = webhooks.flatMap(({ kinds }) => kinds);
    for (const from of versions) {
      this.#chains.set(idOf(from), this.#searchFrom(from));
      const apart = versions.find((to) => groupKindOf(to) === groupKindOf(from) && !this.between(from, to.apiVersion));
      if (apart) throw new KeelsonError(`no chain of conversions leads from ${idOf(from)} to ${apart.apiVersion}`);
    }
  }

  between(from: AnyKind, apiVersion: string): Step[] | undefined {
    return this.#chains.get(idOf(from))?.get(idOf({ apiVersion, kind: from.kind }));
  }

  #searchFrom(from: AnyKind): Map<string, Step[]> {
    const reached = new Map<string, Step[]>([[idOf(from), []]]);
    for (const [id, chain] of reached)
      for (const step of this.#steps.get(id)!)
        if (!reached.has(idOf(step.to))) reached.set(idOf(step.to), [...chain, step]);
    return reached;
  }
}
