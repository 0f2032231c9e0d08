// The values of the `originAnnotations` and `transformerAnnotations` that `buildMetadata` asks for.
import { chooseStyle } from '../yaml/write/choose-style.js';
import { writeString } from '../yaml/write/write-string.js';

/** Where an object or a transformer came from, as `buildMetadata` reports it. */
export interface Origin {
  /** Relative to the outermost kustomization's folder, or to the root of `repo` if that is set. */
  path: string;
  repo?: string | undefined;
  ref?: string | undefined;
  /** If this is set, `path` is the file that configured the generator or transformer. */
  configuredBy?: { apiVersion: string; kind: string; name?: string; namespace?: string };
}

/** The origin of `path`, which is relative to `origin`. `.` and `..` are resolved. */
export function originAt(origin: Origin, path: string): Origin {
  const names: string[] = [];
  for (const name of `${origin.path}/${path}`.split('/')) {
    if (name === '..' && names.length > 0 && names.at(-1) !== '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return { ...origin, path: names.join('/') };
}

/** The value of `config.kubernetes.io/origin`. Its keys are in kustomize's order, which is not alphabetical. */
export function formatOrigin({ path, repo, ref, configuredBy }: Origin): string {
  if (configuredBy === undefined) return lines({ path, repo, ref }, '');
  return `${lines({ repo, ref, configuredIn: path }, '')}configuredBy:\n${lines(configuredBy, '  ')}`;
}

export function formatOrigins(origins: readonly Origin[]): string {
  return origins.map((origin) => `- ${formatOrigin(origin).replace(/\n(?!$)/g, '\n  ')}`).join('');
}

function lines(fields: Record<string, string | undefined>, margin: string): string {
  return Object.entries(fields)
    .map(([key, text]) =>
      text ? `${margin}${key}: ${writeString(text, chooseStyle(text), -Infinity, `${margin}  `)}\n` : '',
    )
    .join('');
}
