const SSA = 'though server-side apply refuses that';

/**
 * Every deliberate difference from kustomize 5.8.1, as the two halves of its warning: what keelson does, and what
 * kustomize would do. `bugCompatible` turns them all off. Any difference that is not listed here is a bug.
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
} as const satisfies Record<string, readonly [keelson: string, kustomize: string]>;

export type Difference = keyof typeof DIFFERENCES;
