// In a replacement's target, the value of `[name=DB_HOST]` is a regular expression that may match any part of a name.
import type { Place, ScalarNode, YamlNode } from '../../yaml/nodes.js';
import { scalarsIn } from '../blame/scalars.js';
import { writesTo } from '../blame/trace.js';
import type { Located } from '../config/decode.js';
import { type Field, type FilterMatch, splitFieldPath } from '../resource/field-path.js';
import { historyOf, isSamePlace } from '../resource/history.js';
import type { Resource } from '../resource/resource.js';
import { sameContent } from '../resource/tree.js';
import type { Loss, Show, Suspicion, Suspicions } from './suspicions.js';

/** A value with no character of a pattern but the dot, which its author most likely meant as a name. */
const LITERAL = /^[\w .:/@=,-]+$/;

/** The fields of one object that a loose match has written to, by their path with each item's own name in it. */
class StrayFields implements Suspicion {
  readonly byPath = new Map<string, { isOverwritten: boolean }>();

  confirm(): Loss[] {
    return [];
  }
}

/** One write of a replacement. */
export interface Write {
  resource: Resource;
  field: Field;
  /** The text of the field before the write, if it is a scalar. */
  oldText: string;
  value: YamlNode;
  /** The place that the history of the written scalars now starts with. */
  cause: Place;
  /** The string that holds the field, if the path leads into embedded JSON or YAML. */
  embedding: ScalarNode | undefined;
}

/** Follows one of a target's `fieldPaths` through all the objects that the target selects. */
export class LooseFilters {
  readonly #path: Located;
  readonly #creates: boolean;
  readonly #suspicions: Suspicions;
  /** For each filter, whether the items that have exactly its value have it in quotes. */
  readonly #exact = new Map<string, { isQuoted: boolean }>();
  /** The filters that have met a list in which they match only other names. */
  readonly #lacking = new Set<string>();
  readonly #texts = new Set<ScalarNode>();

  constructor(path: Located, creates: boolean, suspicions: Suspicions) {
    this.#path = path;
    this.#creates = creates;
    this.#suspicions = suspicions;
  }

  /** Called after each write. */
  noteWrite({ resource, field, oldText, value, cause, embedding }: Write): void {
    const { matches = [], node } = field;
    if (matches.length === 0) return;
    for (const { step, exact } of matches) {
      if (exact === undefined) this.#lacking.add(step);
      else this.#exact.set(step, { isQuoted: exact.style !== 'plain' || this.#exact.get(step)?.isQuoted === true });
    }
    const loose = matches.filter((match) => LITERAL.test(match.value) && match.name.text !== match.value);
    if (loose.length === 0 && !this.#suspicions.byObject.has(resource)) return;

    const about = this.#suspicions.about(resource);
    let strays = about.find('object', StrayFields);
    if (strays === undefined) about.add('object', (strays = new StrayFields()));
    const names = new Map(matches.map(({ step, name }) => [step, name.text]));
    const key = JSON.stringify(splitFieldPath(this.#path.text).map((step) => names.get(step) ?? step));
    const earlier = strays.byPath.get(key);
    if (loose.length === 0) {
      if (earlier !== undefined) earlier.isOverwritten = true;
      return void strays.byPath.delete(key);
    }
    const isChanged = node.type === 'scalar' ? node.text !== oldText : !sameContent(node, value);
    if (!isChanged && earlier === undefined) return;

    const stray = earlier ?? { isOverwritten: false };
    strays.byPath.set(key, stray);
    // With `create`, the last filter is meant to add its item, so it is at fault even if no item has its exact value.
    const creating = this.#creates && (node.type !== 'scalar' || oldText !== '') ? matches.at(-1) : undefined;
    const written = historyOf(cause);
    // An embedded text is judged once, however many of its items are hit, since each judgement reads the whole object.
    if (embedding !== undefined && this.#texts.has(embedding)) return;
    if (embedding !== undefined) this.#texts.add(embedding);
    const holdsWrite = (scalar: ScalarNode): boolean =>
      (embedding === undefined ? [scalar] : writesTo(scalar)).some((place) => isSamePlace(place, written));
    about.add(embedding === undefined ? matches.at(-1)!.item() : 'object', {
      confirm: (held: YamlNode, show: Show): Loss[] => {
        const named = loose.find((each) => this.#exact.has(each.step) || each === creating);
        const match = named ?? loose.find((each) => !picksByKey(each));
        if (match === undefined || stray.isOverwritten) return [];
        if (![...scalarsIn(held, [])].some(([, scalar]) => holdsWrite(scalar))) return [];
        // The items of a list of scalars, and those inside a text, are values and may be confidential.
        const isName = embedding === undefined && match.key !== '';
        const shown = isName ? show(match.name) : 'another item';
        return [
          named === undefined
            ? lossOfPart(match, resource, shown, this.#path.place)
            : this.#lossOf(match, resource, shown),
        ];
      },
    });
  }

  #lossOf({ step, key, value, name }: FilterMatch, resource: Resource, shown: string): Loss {
    // kustomize matches the pattern against the name with its quotes, and reads `\.` in a path as a plain dot.
    const quote = this.#exact.get(step)?.isQuoted === true ? '[[:punct:]]?' : '';
    const pattern = name.text.length === value.length ? value.replaceAll('.', '[.]') : value;
    const lacking = this.#creates
      ? 'first add the item with a patch where it is missing'
      : 'reject the objects that lack it';
    return {
      topic: step,
      place: this.#path.place,
      lost: `${step} is read as a pattern, so this replacement also writes to ${shown} of ${resource.toString()}`,
      mend: `write [${key}=^${quote}${pattern}${quote}$]${this.#lacking.has(step) ? `, and ${lacking}` : ''}`,
    };
  }
}

/** Whether a filter is all that comes before an item's value, as `[=--port]` is for `--port=80`, or an image's name for its tag. */
function picksByKey({ value, name }: FilterMatch): boolean {
  return name.text.startsWith(value) && /[=:@ ]/.test(name.text.slice(value.length - 1, value.length + 1));
}

/** For a filter that equals no item's name. Anchoring it would only make the build fail. */
function lossOfPart({ step, key, value }: FilterMatch, resource: Resource, shown: string, place: Place): Loss {
  return {
    topic: step,
    place,
    lost: `no item matches ${step} exactly, but it is read as a pattern, so this replacement writes to ${shown} of ${resource.toString()}`,
    mend: `write the whole name of the item that is meant, or [${key}=.*${value}.*] if each that contains it is`,
  };
}
