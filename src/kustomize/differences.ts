/** Each place where a build differs from kustomize 5.8.1 on purpose: what keelson does, and what kustomize would. */
export const DIFFERENCES = {
  date: ['this date stays as written', 'rewrite it, with a time of day'],
  nullAnnotation: ['this annotation stays null', 'make it a string'],
} as const satisfies Record<string, readonly [keelson: string, kustomize: string]>;

export type Difference = keyof typeof DIFFERENCES;
