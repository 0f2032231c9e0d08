// The edits of `kustomize edit`. They change plain data and know nothing of YAML: `yaml/edit/edit-yaml.ts` writes the
// changes back into the file, and keeps its comments.
import { KeelsonError } from '../../core/errors.js';
import { getOwn, isJsonObject, type Json, jsonEqual, type JsonObject, setOwn } from '../../core/json/data.js';
import { isLabelKey, isLabelValue } from '../../core/names.js';
import { splitImage } from '../transformers/images.js';

export type GeneratorField = 'configMapGenerator' | 'secretGenerator';

/** The arguments of `edit add configmap` and `edit add secret`. */
export interface GeneratorEntry {
  name: string;
  namespace?: string | undefined;
  literals: string[];
  files: string[];
  envs: string[];
  behavior?: string | undefined;
  type?: string | undefined;
  disableNameSuffixHash?: boolean | undefined;
}

/** Edits a kustomization in place. The caller has already checked that the data has a kustomization's shape. */
export class KustomizationEditor {
  readonly #data: JsonObject;
  /** Receives warnings, such as that an edit had nothing to do. */
  readonly #notify: (message: string) => void;

  constructor(data: JsonObject, notify: (message: string) => void) {
    this.#data = data;
    this.#notify = notify;
  }

  /** Sets a field, or removes it if the text is empty. */
  setText(field: 'namespace' | 'namePrefix' | 'nameSuffix', text: string): void {
    put(this.#data, field, text || undefined);
  }

  /**
   * `edit set image`. The argument is `name=newName:tag@digest`. Each part after the name may be left out, or be `*` to
   * keep its current value.
   */
  setImage(argument: string): void {
    const equals = argument.indexOf('=');
    const { name: given, tag, digest } = splitImage(argument.slice(equals + 1));
    const name = equals < 0 ? given : argument.slice(0, equals);
    if (name === '' || given === '' || (equals < 0 && tag + digest === '')) {
      throw new KeelsonError(
        `${JSON.stringify(argument)} must have the form NAME=NEW[:TAG][@DIGEST], NAME:TAG or NAME@DIGEST`,
      );
    }
    const image = this.#soleEntry(['images', 'imageTags'], name);
    for (const [field, text] of Object.entries({
      newName: equals < 0 ? '' : given,
      newTag: tag,
      digest,
      tagSuffix: '',
    })) {
      if (text !== '*') put(image, field, text || undefined);
    }
  }

  /** `edit set replicas`. The argument is `name=count`. */
  setReplicas(argument: string): void {
    const [, name, count] = /^([^=]+)=(\d{1,9})$/.exec(argument) ?? [];
    if (name === undefined) throw new KeelsonError(`${JSON.stringify(argument)} must have the form NAME=COUNT`);
    put(this.#soleEntry(['replicas'], name), 'count', Number(count));
  }

  addPath(field: 'resources' | 'components', path: string): void {
    if (listIn(this.#data, field).includes(path)) this.#notify(`${path} is already under ${field}`);
    else put(this.#data, field, [...listIn(this.#data, field), path]);
  }

  removePaths(field: 'resources' | 'components', pattern: string, matches: (path: string) => boolean): void {
    const count = [field, ...(field === 'resources' ? ['bases'] : [])].map((each) =>
      this.#remove(each, (path) => path === pattern || matches(path as string)),
    );
    if (!count.some(Boolean)) this.#notify(`nothing under ${field} matches ${pattern}`);
  }

  addPatch(patch: JsonObject): void {
    if (listIn(this.#data, 'patches').some((each) => jsonEqual(each, patch)))
      this.#notify('that patch is already there');
    else put(this.#data, 'patches', [...listIn(this.#data, 'patches'), patch]);
  }

  removePatch(patch: JsonObject): void {
    if (!this.#remove('patches', (each) => jsonEqual(each, patch)))
      this.#notify('no patch has that path or text, and that target');
  }

  /** Adds a generator. If one has that name and namespace already, the sources are added to it. */
  addGenerator(field: GeneratorField, { name, namespace, literals, files, envs, ...settings }: GeneratorEntry): void {
    if (envs.length > 0 ? literals.length + files.length > 0 : literals.length + files.length === 0) {
      throw new KeelsonError('give --from-literal or --from-file, or else --from-env-file');
    }
    if (literals.some((literal) => literal.indexOf('=') < 1))
      throw new KeelsonError('a literal must have the form KEY=VALUE');
    const isNew = !listIn(this.#data, field).some((each) => isJsonObject(each) && isGenerator(each, name, namespace));
    const generator = this.#entry(field, namespace ? { name, namespace } : { name }, (each) =>
      isGenerator(each, name, namespace),
    );
    for (const [source, added] of Object.entries({ literals, files, envs })) {
      if (added.length > 0) put(generator, source, [...listIn(generator, source), ...added]);
    }
    const keys = [...listIn(generator, 'literals'), ...listIn(generator, 'files')].map((each) =>
      (each as string).replace(/=.*|^[^=]*\/(?=[^=]*$)/s, ''),
    );
    const repeated = keys.find((key, index) => keys.indexOf(key) < index);
    if (repeated !== undefined) {
      const which = field === 'secretGenerator' ? 'a key' : `the key ${JSON.stringify(repeated)}`;
      throw new KeelsonError(`${name} would have ${which} twice`);
    }

    if (settings.behavior !== undefined) put(generator, 'behavior', settings.behavior);
    const type = settings.type ?? (isNew && field === 'secretGenerator' ? 'Opaque' : undefined);
    if (type !== undefined) put(generator, 'type', type);
    if (settings.disableNameSuffixHash === true) put(mappingIn(generator, 'options'), 'disableNameSuffixHash', true);
  }

  /** Removes generators by name. A name that is not there gives a warning, or an error if none of them is there. */
  removeGenerators(field: GeneratorField, names: readonly string[], namespace: string | undefined): void {
    const absent = names.filter(
      (name) => !this.#remove(field, (each) => isGenerator(each as JsonObject, name, namespace)),
    );
    const message = `${field} has no ${absent.join(' or ')}`;
    if (absent.length === names.length) throw new KeelsonError(message);
    if (absent.length > 0) this.#notify(message);
  }

  /**
   * `edit add label` and `edit add annotation`. The argument is `key:value`. The fields `labels` and `templateLabels`
   * both write an item of `labels`, which keeps the label out of selectors; the second sets `includeTemplates`.
   */
  addLabelOrAnnotation(
    field: 'commonLabels' | 'commonAnnotations' | 'labels' | 'templateLabels',
    argument: string,
    replaces: boolean,
  ): void {
    const [key = '', quoted = ''] = argument.split(/:(.*)/s);
    const value = quoted.replace(/^"(.*)"$/s, '$1');
    if (!isLabelKey(key)) throw new KeelsonError(`${JSON.stringify(argument)} is not a valid KEY:VALUE`);
    // An invalid value is only a warning: kustomize accepts it, and it may be a placeholder that is filled in later.
    if (field !== 'commonAnnotations' && !isLabelValue(value)) {
      const hint = quoted.includes(',') ? '; to add several labels, put spaces between them' : '';
      this.#notify(`${key} is set to ${JSON.stringify(value)}, as in kustomize, which the server refuses${hint}`);
    }
    const includeTemplates = field === 'templateLabels';
    const isAlike = (each: JsonObject): boolean =>
      get(each, 'includeSelectors') !== true && (get(each, 'includeTemplates') ?? false) === includeTemplates;
    const isCommon = field.startsWith('common');
    const alike = isCommon ? [] : listIn(this.#data, 'labels').filter(isJsonObject).filter(isAlike);
    // If several items of `labels` set this key, the last one wins in a build, so all of them get the new value.
    const holders = (isCommon ? [get(this.#data, field)] : alike.map((each) => get(each, 'pairs')))
      .filter(isJsonObject)
      .filter((pairs) => getOwn(pairs, key) !== undefined);
    if (holders.length > 0 && !replaces) throw new KeelsonError(`${key} is already set; pass --force to replace it`);
    if (holders.length === 0) {
      holders.push(
        isCommon
          ? mappingIn(this.#data, field)
          : mappingIn(this.#entry('labels', includeTemplates ? { includeTemplates } : {}, isAlike), 'pairs'),
      );
    }
    for (const pairs of holders) setOwn(pairs, key, value);
  }

  removeLabelOrAnnotation(field: 'commonLabels' | 'commonAnnotations', key: string, mayBeAbsent: boolean): void {
    const owners: [JsonObject, string][] = [[this.#data, field]];
    if (field === 'commonLabels')
      for (const label of listIn(this.#data, 'labels')) owners.push([label as JsonObject, 'pairs']);
    const holders = owners.filter(([owner, name]) => getOwn((get(owner, name) ?? {}) as JsonObject, key) !== undefined);
    if (holders.length === 0 && !mayBeAbsent) throw new KeelsonError(`${key} is not set`);
    for (const [owner, name] of holders) {
      delete mappingIn(owner, name)[key];
      if (Object.keys(mappingIn(owner, name)).length === 0) put(owner, name, undefined);
    }
    this.#remove(
      'labels',
      (label) => holders.some(([owner]) => owner === label) && get(label as JsonObject, 'pairs') === undefined,
    );
  }

  /** Finds the first item of a list that matches. If none does, it appends `fresh` and returns that. */
  #entry(field: string, fresh: JsonObject, matches: (item: JsonObject) => boolean): JsonObject {
    const found = listIn(this.#data, field).filter(isJsonObject).find(matches);
    if (found === undefined) put(this.#data, field, [...listIn(this.#data, field), fresh]);
    return found ?? fresh;
  }

  /**
   * Finds the first item with this name in any of the lists, or adds one. As in kustomize, later items with the name
   * are removed, since in a build they would override the edit.
   */
  #soleEntry(fields: [string, ...string[]], name: string): JsonObject {
    const isNamed = (item: Json): item is JsonObject => isJsonObject(item) && get(item, 'name') === name;
    const [first, ...later] = fields.flatMap((field) => listIn(this.#data, field)).filter(isNamed);
    for (const field of fields) this.#remove(field, (item) => item !== first && isNamed(item));
    if (later.length > 0)
      this.#notify(`${name} was listed more than once under ${fields[0]}; only its first entry stays`);
    return first ?? this.#entry(fields[0], { name }, isNamed);
  }

  /** Removes the matching items, and the field if that empties it. Returns whether any item matched. */
  #remove(field: string, matches: (item: Json) => boolean): boolean {
    const items = listIn(this.#data, field);
    const kept = items.filter((item) => item === null || !matches(item));
    if (kept.length < items.length) put(this.#data, field, kept.length > 0 ? kept : undefined);
    return kept.length < items.length;
  }
}

function isGenerator(generator: JsonObject, name: string, namespace: string | undefined): boolean {
  return get(generator, 'name') === name && (get(generator, 'namespace') || 'default') === (namespace || 'default');
}

/** The field's name as this file spells it. kustomize matches field names whatever their case. */
function spelling(object: JsonObject, field: string): string {
  return Object.keys(object).find((key) => key.toLowerCase() === field.toLowerCase()) ?? field;
}

function get(object: JsonObject, field: string): Json | undefined {
  return object[spelling(object, field)] ?? undefined;
}

function put(object: JsonObject, field: string, value: Json | undefined): void {
  if (value === undefined) delete object[spelling(object, field)];
  else object[spelling(object, field)] = value;
}

function listIn(object: JsonObject, field: string): Json[] {
  return (get(object, field) ?? []) as Json[];
}

function mappingIn(object: JsonObject, field: string): JsonObject {
  if (get(object, field) === undefined) put(object, field, {});
  return get(object, field) as JsonObject;
}
