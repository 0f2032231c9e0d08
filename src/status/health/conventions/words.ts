// What the names of conditions and phases mean, whichever operator writes them.

const set = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const GOOD = set(`ready available healthy succeeded success successful successfully complete completed done finished
  running active online up ok green normal stable deployed installed provisioned created exists present applied synced
  synchronized reconciled established programmed accepted admitted bound valid compliant connected configured
  initialized published promoted serving`);

const BAD = set(`failed failure failures failing fail error errors errored err exception invalid degraded unhealthy
  unavailable unready unreachable unschedulable unsynced rejected denied aborted broken crash crashed crashing backoff
  stalled stuck blocked missing lost down offline red yellow critical fatal timeout expired partial partially
  misconfigured canceled cancelled`);

const BUSY = set(`pending progressing progress reconciling waiting wait creating provisioning initializing initialising
  installing deploying starting restarting updating upgrading scaling resizing rolling migrating applying configuring
  building preparing bootstrapping recovering restoring retrying terminating deleting queued submitted`);

/** These end in "ing", but name a state that lasts. */
const LASTING = set('running serving listening watching monitoring streaming replicating existing warning');

const NEGATIONS = set('not non no out');

export type Meaning = 'good' | 'bad' | 'busy';

/** Splits `NotReady`, `NOT_READY` or `not ready` into words in lower case. */
export function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

/** What a phase or a reason says. Only its first words count, since some operators append a message. */
export function meaningOfPhrase(text: string): Meaning | undefined {
  const words = wordsOf(text.split(/[:,(]/, 1)[0]!).slice(0, 5);
  const meanings = words.map((_word, index) => meaningAt(words, index));
  return (['bad', 'busy', 'good'] as const).find((meaning) => meanings.includes(meaning));
}

/** Whether a phase that has no known word, such as `Cloning`, still names work in progress. */
export function namesActivity(text: string): boolean {
  const [first = ''] = wordsOf(text);
  return first.endsWith('ing') && !LASTING.has(first);
}

/** What a condition of this type says when it is True. The last word decides, as in `ReplicasReady` or `SyncFailed`. */
export function meaningOfType(type: string): Meaning | undefined {
  const words = wordsOf(type);
  if (words[0] === 'no') return undefined;
  return meaningAt(words, words.length - 1) ?? (['invalid', 'error', 'failed'].includes(words[0]!) ? 'bad' : undefined);
}

function meaningAt(words: readonly string[], index: number): Meaning | undefined {
  const word = words[index] ?? '';
  const isNegated = words.slice(Math.max(index - 2, 0), index).some((each) => NEGATIONS.has(each));
  if (GOOD.has(word) || word === 'sync') return isNegated ? 'bad' : word === 'sync' ? undefined : 'good';
  if (isNegated) return undefined;
  return BAD.has(word) ? 'bad' : BUSY.has(word) ? 'busy' : undefined;
}
