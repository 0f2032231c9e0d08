// The names of the IANA time zone database, which the server looks up as files. They are learned from `Intl`, which
// ignores case and knows some names of its own.

/** Of the three-letter names that `Intl` takes, such as PST and IST, only these are in the database. */
const ABBREVIATIONS = new Set([
  'CET',
  'EET',
  'EST',
  'GMT',
  'HST',
  'MET',
  'MST',
  'PRC',
  'ROC',
  'ROK',
  'UCT',
  'UTC',
  'WET',
]);

/** Names that a server may have and `Intl` may lack: files of some systems, and a zone newer than Node 20's data. */
const BEYOND_INTL = /^(?:Factory|posixrules|localtime|America\/Coyhaique)$/;

export function isTimeZone(text: string): boolean {
  const name = text.replace(/^(?:posix|right)\//, '');
  if (BEYOND_INTL.test(name)) return true;
  if (name.length === 3) return ABBREVIATIONS.has(name);
  if (name.startsWith('SystemV/') || !name.split('/').every((part) => /^[A-Z][\w+-]*$/.test(part))) return false;
  const known = knownNameOf(name);
  // For an alias, `Intl` may give another name, and so tell nothing of the case.
  return known !== undefined && (known === name || known.toLowerCase() !== name.toLowerCase());
}

function knownNameOf(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
