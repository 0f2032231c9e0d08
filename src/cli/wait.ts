import type { Client } from '../client/client.js';
import { AbortScope } from '../core/abort.js';
import { compareBytewise } from '../core/data.js';
import { isKeelsonError, isTimeoutError, KeelsonError } from '../core/errors.js';
import { type Kind, qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { hasCondition, hasValue } from '../operations/tests-for-waiting.js';
import { keyOf } from '../watch/ledger.js';
import { waitFor } from '../watch/wait-for.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { printError } from './print.js';
import { parseSelection, readSelection, type SelectFlags, type Selection } from './select.js';

interface WaitFlags extends ConnectionFlags, SelectFlags, OutputFlags {
  for: string;
  timeout: number;
}

type Test = (object: KubeObject) => boolean;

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
  // The value follows the first = that is no part of a comparison.
  const [, path, value] = /^jsonpath=(.*?)(?:(?<![=!<>])=(?!=)(.*))?$/s.exec(text) ?? [];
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
    for (const object of await readSelection(this.#kube, selection, { ...this.#flags, ignoreNotFound: true })) {
      await this.#reporting(qualifiedName(object), async () => {
        const now = await this.#kube.find(object);
        if (now?.metadata.uid === object.metadata.uid)
          await waitFor(this.#kube, object, { until: 'deleted', timeoutMs: this.#left() });
        this.#onMet(object);
      });
    }
  }

  async until(selection: Selection, test: Test): Promise<void> {
    const kube = this.#kube;
    for (const object of selection.named) {
      await this.#reporting(qualifiedName(object), async () => {
        const now = await kube.find<KubeObject>(object);
        this.#onMet(
          now !== undefined && test(now)
            ? now
            : await waitFor<KubeObject>(kube, object, { until: test, timeoutMs: this.#left() }),
        );
      });
    }
    if (selection.kinds.length === 0) return;

    let found = await readSelection(kube, selection, this.#flags);
    while (found.length === 0 && process.exitCode === undefined) {
      await this.#reporting('a first match', () => this.#untilFirstMatch(selection.kinds));
      if (process.exitCode === undefined) found = await readSelection(kube, selection, this.#flags);
    }
    for (const kind of selection.kinds) {
      const objects = found.filter((object) => object.apiVersion === kind.apiVersion && object.kind === kind.kind);
      await this.#untilAllPass(kind, objects, test);
    }
  }

  async #untilFirstMatch(kinds: Kind[]): Promise<void> {
    const scope = new AbortScope();
    try {
      const options = { ...this.#selecting(), until: () => true, signal: scope.signal };
      await Promise.race(kinds.map((kind) => waitFor(this.#kube, kind, options)));
    } finally {
      scope.abort();
    }
  }

  /** It follows the selection, so a Pod that a rollout replaces holds nothing up. */
  async #untilAllPass(kind: Kind, listed: KubeObject[], test: Test): Promise<void> {
    const latest = new Map(listed.map((object) => [keyOf(object.metadata), object]));
    const until = (object: KubeObject): boolean => (latest.set(keyOf(object.metadata), object), test(object));
    let met: KubeObject[] | undefined;
    const pending = listed.find((object) => !test(object));
    if (pending !== undefined) {
      await this.#reporting(qualifiedName(pending), async () => {
        met = await waitFor(this.#kube, kind, { ...this.#selecting(), until });
      });
    }
    met ??= [...latest.values()].filter(test);
    for (const object of met.sort((a, b) => compareBytewise(keyOf(a.metadata), keyOf(b.metadata)))) this.#onMet(object);
  }

  #selecting(): {
    labelSelector: string;
    fieldSelector: string | undefined;
    allNamespaces: boolean | undefined;
    timeoutMs: number;
  } {
    const { selector: labelSelector = '', fieldSelector, allNamespaces } = this.#flags;
    return { labelSelector, fieldSelector, allNamespaces, timeoutMs: this.#left() };
  }

  #left(): number {
    return Math.max(Math.round(this.#deadline - performance.now()), 0);
  }

  async #reporting(awaited: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      if (!isTimeoutError(error) || this.#left() > 0) return printError(error.message);
      // The wait's own message has what was left of the time, and with none left, knows of no obstacle.
      const [, title = awaited, obstacle] =
        /^gave up on (.*?) after \d+ ms(: (?!the server has not answered).*)/.exec(error.message) ?? [];
      printError(`timed out waiting for ${this.#flags.for} on ${title}${obstacle ?? ''}`);
    }
  }
}
