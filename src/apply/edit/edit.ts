import type { Client } from '../../client/client.js';
import { MergeRulesSource } from '../../client/discovery/merge-rules-source.js';
import type { WriteOptions } from '../../client/options.js';
import { checkUid } from '../../client/verbs/uid-precondition.js';
import {
  isApiError,
  isKeelsonError,
  isManifestError,
  KeelsonError,
  ManifestError,
  oneLine,
} from '../../core/errors.js';
import { type Json, jsonEqual } from '../../core/json/data.js';
import { stringifyJson } from '../../core/json/stringify-json.js';
import { qualifiedName } from '../../core/kind.js';
import { type KubeObject, type KubeObjectInput, listOf, withoutManagedFields } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { parseManifests } from '../../manifests/parse-manifests.js';
import { writeForEditing } from '../../yaml/stringify.js';
import type { Outcome } from '../outcome.js';
import { identityOf } from '../run/items.js';
import { type Editable, saveEdit } from './save-edit.js';
import { decodedSecret, encodedSecret } from './secret-text.js';

/** What `edit` takes. */
export interface EditOptions extends Pick<WriteOptions, 'fieldValidation' | 'subresource' | 'signal'> {
  /** Shows a text to the user, and gives what was saved. It is called again after a mistake, with the error on top. */
  editor: (text: string) => Promise<string>;
  /** Shows the values of a Secret as plain text, under `stringData`. */
  decode?: boolean | undefined;
  /** By default `yaml`. */
  format?: 'yaml' | 'json' | undefined;
  showManagedFields?: boolean | undefined;
  /** By default `kubectl-edit`. */
  fieldManager?: string | undefined;
  /** Told of each object that is saved, at once, since another may still fail. */
  onOutcome?: ((outcome: Outcome<'edited'>) => void) | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

const OPTIONS =
  'editor decode format showManagedFields fieldManager fieldValidation subresource onOutcome onWarning signal';
const INSTRUCTIONS = '# Edit the objects below, then save and close. An empty file cancels the edit.\n';
/** Matches the comments that keelson put on top of the text for the previous visit to the editor. */
const HEADER = /^(?:# Edit the objects below.*\r?\n)?(?:# error: .*\r?\n)*/;

/**
 * Lets a user edit objects that were read, as text, and sends only what changed. It gives an outcome for each object
 * that was saved. It rejects if the user gives up after a mistake, if the edit would undo what another writer changed
 * meanwhile, or if the server refuses for another reason.
 *
 * With `subresource: 'scale'`, give the objects that are to be scaled. The editor and the outcomes get the `Scale` of each.
 *
 * @example
 * await edit(kube, [await kube.get(Secret, { name: 'db' })], { decode: true, editor: openInEditor });
 */
export async function edit(
  kube: Client,
  objects: readonly KubeObject[],
  options: EditOptions,
): Promise<Outcome<'edited'>[]> {
  checkOptions('edit', options, OPTIONS.split(' '));
  const editables: Editable[] = [];
  for (const target of objects) {
    editables.push({ target, live: options.subresource === 'scale' ? await scaleOf(kube, target, options) : target });
  }
  return editAsRead(kube, editables, options);
}

async function scaleOf(kube: Client, target: KubeObject, { signal }: EditOptions): Promise<KubeObject> {
  if (target.apiVersion === 'autoscaling/v1' && target.kind === 'Scale') {
    throw new KeelsonError("to edit a scale, give the object that it belongs to, with subresource: 'scale'");
  }
  const scale = await kube.get<KubeObject>(target, { subresource: 'scale', signal });
  checkUid(target, scale);
  return scale;
}

/** `edit`, for a caller that has read the subresource itself, and so needs no right to read the whole object. */
export async function editAsRead(
  kube: Client,
  editables: readonly Editable[],
  options: EditOptions,
): Promise<Outcome<'edited'>[]> {
  if (editables.length === 0) throw new KeelsonError('there are no objects to edit');
  const session = new EditSession(kube, editables, options);
  const intro = options.format === 'json' ? '' : INSTRUCTIONS;
  let body = session.firstText();
  let mistakes: KeelsonError[] = [];
  for (;;) {
    const headerLines = mistakes.length + (intro === '' ? 0 : 1);
    const header = intro + mistakes.map((mistake) => `# error: ${describe(mistake, headerLines)}\n`).join('');
    const saved = (await options.editor(header + body)).replace(HEADER, '');
    options.signal?.throwIfAborted();
    if (saved === body || isBlank(saved)) {
      if (mistakes.length === 0) return session.outcomes;
      const problems = mistakes.map((mistake) => describe(mistake, headerLines)).join('; ');
      throw new KeelsonError(`the edit is cancelled, since it is still not valid: ${problems}`, { cause: mistakes[0] });
    }
    body = saved;
    mistakes = await session.save(body);
    if (mistakes.length === 0) return session.outcomes;
  }
}

/** Whether a text holds nothing but comments. */
export function isBlank(text: string): boolean {
  return !/^[ \t]*[^\s#]/m.test(text);
}

/** A line is counted as the editor will show it, below the header. */
function describe(mistake: KeelsonError, headerLines: number): string {
  if (!isManifestError(mistake) || mistake.line === undefined) return mistake.message;
  return oneLine(`line ${mistake.line + headerLines}: ${mistake.problem}`);
}

class EditSession {
  readonly outcomes: Outcome<'edited'>[] = [];
  readonly #kube: Client;
  readonly #options: EditOptions;
  readonly #rules: MergeRulesSource;
  /** The objects being edited, by `#keyOf`. `shown` is the object as the text held it at the last save, or at first. */
  readonly #objects: Map<string, Editable & { shown: KubeObjectInput }>;
  /** Whether only the uid tells two objects apart, as it does the Scales of a Deployment and a StatefulSet of one name. */
  readonly #needsUid: boolean;

  constructor(kube: Client, editables: readonly Editable[], options: EditOptions) {
    this.#kube = kube;
    this.#options = options;
    this.#rules = new MergeRulesSource(kube, options.signal);
    const countOf = (side: keyof Editable): number => new Set(editables.map((each) => identityOf(each[side]))).size;
    this.#needsUid = countOf('live') < countOf('target');
    this.#objects = new Map(
      editables.map(({ live, target }) => [
        this.#keyOf(live),
        { live, target, shown: options.showManagedFields === true ? live : withoutManagedFields(live) },
      ]),
    );
  }

  firstText(): string {
    const { decode, format } = this.#options;
    const objects = [...this.#objects.values()].map(({ shown }) => (decode === true ? decodedSecret(shown) : shown));
    const document = (objects.length === 1 ? objects[0] : listOf(objects)) as Json;
    return format === 'json' ? `${stringifyJson(document, { indent: 4 })}\n` : writeForEditing(document);
  }

  /** Saves each object that has changed, and gives the mistakes that the user can mend. */
  async save(text: string): Promise<KeelsonError[]> {
    let edits: KubeObjectInput[];
    try {
      edits = this.#parse(text);
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      return [error];
    }
    const mistakes: KeelsonError[] = [];
    for (const edited of edits) {
      await this.#saveOne(edited).catch((error: unknown) => {
        const isMendable = isApiError(error)
          ? [400, 422].includes(error.code)
          : (error as Error).name === 'KeelsonError';
        if (!isMendable || this.#kube.closed.aborted) throw error;
        const { target } = this.#objects.get(this.#keyOf(edited))!;
        mistakes.push(new KeelsonError(`${qualifiedName(target)}: ${(error as Error).message}`, { cause: error }));
      });
    }
    return mistakes;
  }

  #keyOf(object: KubeObjectInput): string {
    return this.#needsUid ? `${identityOf(object)} ${object.metadata.uid}` : identityOf(object);
  }

  #parse(text: string): KubeObjectInput[] {
    const { objects, sources, warnings } = parseManifests(text);
    for (const { message } of warnings) this.#options.onWarning?.(message);
    for (const [index, object] of objects.entries()) {
      if (this.#objects.get(this.#keyOf(object))?.shown.apiVersion === object.apiVersion) continue;
      const fields = `apiVersion, kind, ${this.#needsUid ? 'uid, ' : ''}name and namespace`;
      throw new ManifestError(`the ${fields} cannot be edited`, sources[index]);
    }
    return objects;
  }

  async #saveOne(written: KubeObjectInput): Promise<void> {
    const { fieldManager = 'kubectl-edit', fieldValidation, subresource, signal } = this.#options;
    const edited = encodedSecret(written);
    const known = this.#objects.get(this.#keyOf(edited))!;
    const write = { fieldManager, fieldValidation, subresource, signal, statusWarning: false };
    const object = await saveEdit(this.#kube, { ...known, edited }, { rules: this.#rules, write });
    if (object === undefined) return;
    const [before, wanted, stored] = [known.shown, edited, object].map((each) => each['status'] as Json | undefined);
    if (subresource === undefined && !jsonEqual(before, wanted) && !jsonEqual(stored, wanted)) {
      this.#options.onWarning?.(`${qualifiedName(object)}: its status can only be edited as a subresource`);
    }
    this.#objects.set(this.#keyOf(edited), { ...known, shown: edited });
    this.outcomes.push({ action: 'edited', object });
    this.#options.onOutcome?.(this.outcomes.at(-1)!);
  }
}
