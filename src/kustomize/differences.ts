const SSA = 'though server-side apply refuses that';

/**
 * Every deliberate difference from kustomize 5.8.1, as the parts of its warning: what keelson does, what kustomize
 * would do, and perhaps how to get keelson's result from both. `{}` is a blank for a detail. `bugCompatible` turns them
 * all off. Any difference that is not listed here is a bug.
 */
export const DIFFERENCES = {
  sharedPort: [`ports that share a number all stay, ${SSA}`, 'merge them into one'],
  chainedEnv: [`an env entry that a later namesake refers to stays, ${SSA}`, 'merge them into one'],
  portProtocol: [
    'a port with no protocol is taken for TCP, or for the only port of its number',
    'ignore the patch, or lose a port',
  ],
  date: ['this date stays as written', 'rewrite it, with a time of day'],
  nullAnnotation: ['this annotation is null', 'make it a string'],
  largeInteger: ['this integer keeps every digit through a JSON patch', 'round it'],
  foldedText: ['this folded text keeps its line breaks', 'add or lose some'],
  nextLine: ['this text keeps its U+0085', 'take it for a line break'],
  controlCharacter: ['this text keeps its control characters', 'fail'],
  createdString: ['this replacement creates a string', 'write a number or boolean, which the server refuses'],
  nonStringKey: ['this key is read as a string', 'fail'],
  json: ['this is read as JSON', 'fail'],
  mergedStringData: [
    "this merge keeps the Secret's stringData ({})",
    'drop it',
    "move those keys to the Secret's data, or to this generator",
  ],
  builtInMergeKeys: [
    'this list is merged by {}, as it is without the openapi field',
    'replace it whole',
    'write the whole list here, or give the openapi document this kind and every definition that it refers to',
  ],
  tagSuffix: ['this tagSuffix is added once', 'add it twice', 'write the whole tag as newTag'],
  imageDot: ['a dot in this name matches only a dot', 'also change the image at {}', "write the name as '{}'"],
  imageDigest: [
    'this name matches the image at {}, whose digest is not sha256',
    'leave that image unchanged',
    "write the name as '{}'",
  ],
  createdEmptyString: [
    'this replacement creates an empty string',
    'write null',
    'give the target this field with the value "", so that it need not be created',
  ],
  namedList: [
    'the {} is one object, since it has a name',
    'take it for a list, and keep only its items or fail on them',
    'give "items" another name, and move it back with a JSON patch',
  ],
} as const satisfies Record<string, readonly [keelson: string, kustomize: string, mend?: string]>;

export type Difference = keyof typeof DIFFERENCES;

export function hasAdvice(difference: Difference): boolean {
  return DIFFERENCES[difference].length > 2;
}

export function describeDifference(difference: Difference, details: readonly string[]): string {
  const [keelson, kustomize, mend]: readonly [string, string, string?] = DIFFERENCES[difference];
  const advice = mend === undefined ? '' : `; for the same result from both, ${mend}`;
  let next = 0;
  return `${keelson}; kustomize would ${kustomize}${advice}`.replaceAll('{}', () => details[next++]!);
}
