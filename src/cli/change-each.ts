// What patch, label, annotate, scale, set and rollout have in common.
import { checkInput } from '../apply/run/input.js';
import type { Client } from '../client/client.js';
import type { WriteOptions } from '../client/options.js';
import { isKeelsonError, isNetworkError, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { readInput } from './input.js';
import type { OutputFlags } from './output.js';
import { hasPrintedError, printFailure } from './print.js';
import { listOptionsOf, readEach } from './read-selection.js';
import type { RunFlags } from './run-flags.js';
import { parseSelection, type SelectFlags, type Selection } from './select.js';

export interface ChangeFlags extends ConnectionFlags, SelectFlags, OutputFlags, Pick<RunFlags, 'dryRun'> {
  local?: boolean;
  fieldManager?: string;
  resourceVersion?: string;
}

/** One selected object. */
export interface Subject {
  /** As it was read, which with `--subresource` may be of another kind. */
  object: KubeObject;
  /** What to write to. */
  target: KubeObjectInput;
  /** With `--local` or `--dry-run=client` there is none, and the change is only worked out. */
  kube: Client | undefined;
}

export interface Changer {
  /** Whether a type alone is refused. By default it is. */
  needsChoice?: boolean;
  change: (subject: Subject, isSingle: boolean) => Promise<void>;
  /** Called if nothing was selected, and nothing went wrong. */
  onNone?: (kube: Client, selection: Selection) => void;
}

/** Works on each selected object in turn. One's failure is reported, and does not stop the others. */
export async function changeEach(verb: string, words: string[], flags: ChangeFlags, changer: Changer): Promise<void> {
  const { needsChoice = true, change, onNone } = changer;
  const changeAll = async (subjects: Subject[], isSingle: boolean): Promise<void> => {
    if (flags.resourceVersion && subjects.length > 1) throw new KeelsonError('--resource-version needs one object');
    for (const subject of subjects) {
      await change(subject, isSingle).catch((error: unknown) => {
        if (!isKeelsonError(error) || isNetworkError(error)) throw error;
        const name = qualifiedName(subject.target);
        printFailure(error, error.message.startsWith(name) ? error.message : `${name}: ${error.message}`);
      });
    }
  };
  if (flags.local === true) {
    if (words.length > 0) throw new KeelsonError('--local takes its objects from -f or -k, and not by name');
    if (flags.dryRun === 'server') throw new KeelsonError('--local cannot be combined with --dry-run=server');
    const given = checkInput(await readInput(verb, flags), flags.selector, { takesGenerateName: true });
    const subjects = given.map(({ object }) => ({ object: object as KubeObject, target: object, kube: undefined }));
    return changeAll(subjects, given.length === 1);
  }
  const select = await parseSelection(verb, words, flags, { needsChoice });
  await withClient(flags, async (client) => {
    const selection = await select(client);
    const [kube, subresource] = [flags.dryRun === 'client' ? undefined : client, flags.subresource || undefined];
    const found = await readEach<Subject[]>(selection, flags, {
      one: async (target) => [{ object: await client.get<KubeObject>(target, { subresource }), target, kube }],
      all: async (kind) =>
        (await client.list(kind, listOptionsOf(flags))).items.map((object) => ({ object, target: object, kube })),
    });
    const subjects = found.flat();
    if (subjects.length === 0 && !hasPrintedError()) onNone?.(client, selection);
    await changeAll(subjects, selection.isSingle);
  });
}

/** These verbs of kubectl's ask for no validation, and the server then warns of an unknown field. */
export function writeOptionsOf({ dryRun, fieldManager }: ChangeFlags): WriteOptions {
  return { dryRun: dryRun === 'server', fieldManager, fieldValidation: 'Warn' };
}

/** Parts `web a=1 b-` into the words that select and those that change. */
export function splitChanges(words: string[]): { selecting: string[]; changes: string[] } {
  const isChange = (word: string): boolean => /^[^=].*=|.-$/s.test(word);
  const first = words.findIndex(isChange);
  const changes = first < 0 ? [] : words.slice(first);
  const astray = changes.findIndex((word) => !isChange(word));
  if (astray >= 0)
    throw new KeelsonError(`argument ${first + astray + 1} is no KEY=VALUE, and objects are named before those`);
  return { selecting: words.slice(0, words.length - changes.length), changes };
}
