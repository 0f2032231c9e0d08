import { KeelsonError } from '../core/errors.js';
import { getOwn, setOwn } from '../core/json/data.js';
import { splitApiVersion } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { checkMetadataChanges, metadataPatch, type PairChanges } from '../operations/metadata.js';
import { applyMergePatch } from '../patch/merge-patch.js';
import { changeEach, type ChangeFlags, splitChanges, writeOptionsOf } from './change-each.js';
import { withoutControls } from './columns.js';
import { Printer } from './output.js';
import { print } from './print.js';
import { dryRunSuffix } from './run-flags.js';
import { pairsIn } from './table-printer.js';

interface LabelFlags extends ChangeFlags {
  overwrite?: boolean;
  list?: boolean;
}

type Field = 'labels' | 'annotations';

export async function runLabel(verb: 'label' | 'annotate', words: string[], flags: LabelFlags): Promise<void> {
  const field = verb === 'label' ? 'labels' : 'annotations';
  const { selecting, changes } = splitChanges(words);
  const pairs = parsePairs(changes);
  if (changes.length === 0 && flags.list !== true)
    throw new KeelsonError(`${verb} needs KEY=VALUE, or KEY- to remove one`);
  if (flags.list === true && flags.output?.name) throw new KeelsonError('--list cannot be combined with -o');
  const wanted = { [field]: pairs, overwrite: flags.overwrite === true };
  checkMetadataChanges(wanted);
  const printer = new Printer(flags);

  await changeEach(verb, selecting, flags, {
    async change({ object, kube }, isSingle) {
      const { metadata } = metadataPatch(object, wanted);
      // kubectl leaves an empty mapping where there was none.
      const local = applyMergePatch(object, { metadata: { [field]: {}, ...metadata } }) as KubeObject;
      if (flags.list === true) return printList(local, field, !isSingle);

      const absent = Object.keys(pairs).filter(
        (key) => pairs[key] === null && getOwn(object.metadata[field], key) === undefined,
      );
      if (verb === 'label' && kube !== undefined)
        for (const key of absent) print(`label ${JSON.stringify(key)} not found.\n`);
      const merge = { metadata: { ...metadata, resourceVersion: flags.resourceVersion || undefined } };
      const result = (await kube?.patch(object, { ...writeOptionsOf(flags), merge })) ?? local;
      printer.object(result, (verb === 'label' ? wordFor(object, local, flags) : 'annotated') + dryRunSuffix(flags));
    },
  });
}

function parsePairs(words: string[]): PairChanges {
  const pairs: PairChanges = {};
  for (const word of words) {
    const equals = word.indexOf('=');
    const [key, value] = equals < 0 ? [word.slice(0, -1), null] : [word.slice(0, equals), word.slice(equals + 1)];
    if (Object.hasOwn(pairs, key) && (pairs[key] === null) !== (value === null))
      throw new KeelsonError(`${JSON.stringify(key)} cannot be both set and removed`);
    setOwn(pairs, key, value);
  }
  return pairs;
}

/** kubectl goes by the length of the JSON. */
function wordFor(before: KubeObject, after: KubeObject, { overwrite }: LabelFlags): string {
  const [old = '', now = ''] = [before, after].map(({ metadata }) => JSON.stringify(metadata.labels));
  if (old === now) return 'not labeled';
  return overwrite !== true && now.length < old.length ? 'unlabeled' : 'labeled';
}

function printList({ apiVersion, kind, metadata }: KubeObject, field: Field, isOneOfMany: boolean): void {
  if (isOneOfMany) print(`Listing ${field} for ${kind}.${splitApiVersion(apiVersion).group}/${metadata.name}:\n`);
  for (const pair of pairsIn(metadata[field]))
    print(`${isOneOfMany ? ' ' : ''}${process.stdout.isTTY ? withoutControls(pair) : pair}\n`);
}
