// Parses the URL of a remote base, as kustomize's `git.RepoSpec` does.
import { MAX_TIMER_MS } from '../../core/async/timers.js';
import { durationMs } from '../../core/time.js';

/** A folder of a git repository. */
export interface RepoUrl {
  /** The URL to give git. */
  repo: string;
  /** The folder's path inside the repository. */
  path: string;
  /** A branch, a tag or a full commit id. Empty for the default branch. */
  ref: string;
  submodules: boolean;
  timeoutMs: number;
  /** False for an HTTP URL that could also name a plain file, since it has no `.git`, `_git` or `//`. */
  isCertain: boolean;
}

/** kustomize's default time limit for each git command. */
const DEFAULT_TIMEOUT_MS = 27_000;

/** The ways in which a URL can mark the end of the repository's own path, in the order they are tried. */
const REPO_ENDS = [/^(.*?_git\/[^/]+)(.*)$/, /^(.+?)\/\/(.*)$/, /^(.+?\.git)(\/.*|)$/];

/**
 * Reads kustomize's forms of a remote base, such as `https://host/org/repo//path?ref=v1`, `git@host:org/repo.git/path`
 * and `github.com/org/repo/path`. It gives `undefined` for anything else.
 */
export function parseRepoUrl(text: string): RepoUrl | undefined {
  const [, address = '', query = ''] = /^(?:git::)?([^?]*)\??(.*)$/is.exec(text)!;
  const [host, rest] = splitHost(address) ?? [];
  if (host === undefined || !rest) return undefined;

  const marked = REPO_ENDS.map((end) => end.exec(rest)).find((match) => match !== null);
  const [, name, path = ''] = marked ?? (host === 'file://' ? [rest, rest] : (/^([^/]+\/[^/]+)(.*)$/.exec(rest) ?? []));
  if (name === undefined) return undefined;

  const parameters = new URLSearchParams(query);
  const ref = parameters.get('ref') || parameters.get('version') || '';
  const ms = durationMs(parameters.get('timeout') ?? '') || DEFAULT_TIMEOUT_MS;
  return {
    repo: host + name,
    path: path.replace(/^\/+/, ''),
    ref,
    submodules: !/^(?:0|f|false)$/i.test(parameters.get('submodules') ?? ''),
    // Timers take only whole milliseconds.
    timeoutMs: Math.min(Math.max(Math.round(ms), 1), MAX_TIMER_MS),
    isCertain: marked !== undefined || !isWebUrl(text),
  };
}

export function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** Splits an address into the scheme, user and host of git's URL, and the path that follows. */
function splitHost(address: string): [host: string, rest: string] | undefined {
  const [, scheme = '', user = '', remainder = ''] = /^((?:ssh|https?|file):\/\/)?([a-z][a-z\d-]*@)?(.*)$/is.exec(
    address,
  )!;
  if (scheme.toLowerCase() === 'file://') return ['file://', user + remainder];
  if (/^github\.com[:/]/i.test(remainder)) {
    const isSsh = scheme.toLowerCase() === 'ssh://' || (user !== '' && scheme === '');
    return [
      isSsh ? `${user || 'git@'}github.com:` : `https://${user}github.com/`,
      remainder.slice('github.com/'.length),
    ];
  }
  if (scheme === '' && user === '') return undefined;
  const end = remainder.search(scheme === '' ? /[:/]/ : /\//);
  return end <= 0 ? undefined : [scheme.toLowerCase() + user + remainder.slice(0, end + 1), remainder.slice(end + 1)];
}
