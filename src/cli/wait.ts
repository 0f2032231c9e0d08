import type { ApiResource, Client } from '../client/client.js';
import { pluralName } from '../client/discovery/rest-mapper.js';
import type { SelectOptions } from '../client/options.js';
import { isKeelsonError, isTimeoutError, KeelsonError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { isKind, qualifiedName } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { hasCondition, hasValue } from '../operations/conditions.js';
import { whyStillThere } from '../status/readiness.js';
import { keyOf } from '../watch/reflector/store.js';
import { waitFor } from '../watch/wait/wait-for.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { hasPrintedError, printError, printFailure } from './print.js';
import { readSelection } from './read-selection.js';
import { parseSelection, type SelectFlags, type Selection } from './select.js';

interface WaitFlags extends ConnectionFlags, SelectFlags, OutputFlags {
  for: string;
  timeout: number;
}

type Test = (object: KubeObject) => boolean;

/** The value follows the first = that is no part of a comparison. */
const JSON_PATH_GOAL = /^jsonpath=(.*?)(?:(?<![=!<>])=(?!=)(.*))?$/s;

export async function runWait(words: string[], flags: WaitFlags): Promise<void> {
  const goal = parseGoal(flags.for);
  const printer = new Printer(flags);
  // To this verb of kubectl's, a folder always includes the folders inside it.
  const recursive = flags.recursive ?? flags.filename !== undefined;
  const select = await parseSelection('wait', words, { ...flags, recursive }, { needsChoice: true });
  await withClient(flags, async (kube) => {
    const wait = new Wait(kube, flags, (object) => printer.object(object, 'condition met'));
    const selection = await select(kube);
    await (goal === 'delete' ? wait.untilGone(selection) : wait.until(selection, goal));
  });
}

function parseGoal(text: string): Test | 'delete' {
  if (/^delete$/i.test(text)) return 'delete';
  if (/^create$/i.test(text)) return () => true;
  const [, type, status] = /^condition=([^=]+)(?:=(.*))?$/is.exec(text) ?? [];
  if (type !== undefined) return hasCondition(type, status);
  const [, path, value] = JSON_PATH_GOAL.exec(text) ?? [];
  if (path === undefined)
    throw new KeelsonError('--for takes create, delete, condition=TYPE[=STATUS] or jsonpath=PATH[=VALUE]');
  if (value === '') throw new KeelsonError('--for=jsonpath needs a value after the "="');
  return hasValue(path, value?.replace(/^['"]+|['"]+$/g, ''));
}

/** One time limit for all objects. Those that fail are reported, and the others still count. */
class Wait {
  readonly #kube: Client;
  readonly #flags: WaitFlags;
  readonly #deadline: number;
  readonly #onMet: (object: KubeObject) => void;

  constructor(kube: Client, flags: WaitFlags, onMet: (object: KubeObject) => void) {
    this.#kube = kube;
    this.#flags = flags;
    this.#deadline = performance.now() + flags.timeout;
    this.#onMet = onMet;
  }

  async untilGone(selection: Selection): Promise<void> {
    const kube = this.#kube;
    for (const object of await readSelection(kube, selection, { ...this.#flags, ignoreNotFound: true })) {
      await reporting(async () => {
        const isGone = await this.#inTime((timeoutMs) =>
          waitFor(kube, object, { until: 'deleted', timeoutMs }).then(() => true),
        );
        const last = isGone ? undefined : await kube.find(object);
        if (last?.metadata.uid === object.metadata.uid) this.#timedOut(qualifiedName(last), whyStillThere(last));
        else this.#onMet(object);
      });
    }
  }

  async until(selection: Selection, test: Test): Promise<void> {
    const { named, kinds } = selection;
    if (named.length + kinds.length === 0) throw new KeelsonError('no objects passed to wait');
    for (const object of named) await reporting(() => this.#untilOnePasses(object, test));
    if (kinds.length === 0) return;

    let found = await readSelection(this.#kube, selection, this.#flags);
    while (found.length === 0 && !hasPrintedError()) {
      if (await this.#inTime((timeoutMs) => this.#firstMatch(kinds, timeoutMs)))
        found = await readSelection(this.#kube, selection, this.#flags);
      else this.#timedOut(kinds.map(pluralName).join(', '), 'nothing matches');
    }
    for (const kind of kinds)
      await reporting(() =>
        this.#untilAllPass(
          kind,
          found.filter((object) => isKind(object, kind)),
          test,
        ),
      );
  }

  async #untilOnePasses(target: KubeObjectInput, until: Test): Promise<void> {
    const kube = this.#kube;
    const first = await kube.find<KubeObject>(target);
    if (first !== undefined && until(first)) return this.#onMet(first);
    const last =
      (await this.#inTime((timeoutMs) => waitFor<KubeObject>(kube, target, { until, timeoutMs }))) ??
      (await kube.find<KubeObject>(target));
    if (last === undefined) this.#timedOut(qualifiedName(target), 'it does not exist');
    else this.#report([last], until);
  }

  /** It follows the selection, so a Pod that a rollout replaces holds nothing up. */
  async #untilAllPass(kind: ApiResource, listed: KubeObject[], until: Test): Promise<void> {
    if (listed.every(until)) return this.#report(listed, until);
    const last =
      (await this.#inTime((timeoutMs) => waitFor(this.#kube, kind, { ...this.#selectors(), until, timeoutMs }))) ??
      (await this.#kube.list(kind, this.#selectors())).items;
    if (last.length === 0) this.#timedOut(pluralName(kind), 'nothing matches');
    this.#report(
      last.sort((a, b) => compareBytewise(keyOf(a.metadata), keyOf(b.metadata))),
      until,
    );
  }

  async #firstMatch(kinds: ApiResource[], timeoutMs: number): Promise<KubeObject[]> {
    const over = new AbortController();
    try {
      const options = { ...this.#selectors(), until: () => true, timeoutMs, signal: over.signal };
      return await Promise.race(kinds.map((kind) => waitFor(this.#kube, kind, options)));
    } finally {
      over.abort();
    }
  }

  #selectors(): SelectOptions & { labelSelector: string } {
    const { selector: labelSelector = '', fieldSelector, allNamespaces } = this.#flags;
    return { labelSelector, fieldSelector, allNamespaces };
  }

  /** Gives `undefined` if the time runs out. */
  async #inTime<Result>(wait: (timeoutMs: number) => Promise<Result>): Promise<Result | undefined> {
    const left = this.#deadline - performance.now();
    try {
      return left > 0 ? await wait(left) : undefined;
    } catch (error) {
      if (!isTimeoutError(error)) throw error;
      return undefined;
    }
  }

  #report(objects: KubeObject[], test: Test): void {
    for (const object of objects) {
      if (test(object)) this.#onMet(object);
      else this.#timedOut(qualifiedName(object));
    }
  }

  #timedOut(title: string, why?: string): void {
    // The value that a JSONPath should find may be a Secret's.
    const goal = this.#flags.for.replace(JSON_PATH_GOAL, 'jsonpath=$1');
    printError(`timed out waiting for ${goal} on ${title}${why === undefined ? '' : `: ${why}`}`);
  }
}

async function reporting(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isKeelsonError(error)) throw error;
    printFailure(error);
  }
}
