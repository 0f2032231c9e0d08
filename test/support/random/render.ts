// Writes YAML as a person would, so that spelling and layout vary too.

/** YAML for a tree whose leaves are already YAML. A leaf's later lines are indented to suit. */
function render(value, margin = '') {
  if (typeof value === 'string') return value === '' ? '' : ` ${value.replace(/\n(?=.)/g, `\n${margin}  `)}`;
  const entries = Array.isArray(value)
    ? value.map((item) => ['-', item])
    : Object.entries(value).map(([key, item]) => [`${key}:`, item]);
  const lines = entries
    .filter(([, item]) => item !== undefined)
    .map(([lead, item]) => `\n${margin}${lead}${render(item, `${margin}  `)}`);
  return lines.length > 0 ? lines.join('') : Array.isArray(value) ? ' []' : ' {}';
}

/** The same tree on one line, in braces and brackets. A tree with a leaf that cannot stand there is left as it is. */
export function inFlow(tree) {
  const write = (value) => {
    if (typeof value === 'string') return value;
    if (Array.isArray(value)) return `[${value.map(write).join(', ')}]`;
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${key}: ${write(item)}`).join(', ')}}`;
  };
  const text = write(tree);
  return text.includes('\n') ? tree : text;
}

export const documents = (list) => list.map((each) => `${render(each).trimStart()}\n`).join('---\n');
export const block = (value) => `|${render(value)}`;
export const quoted = JSON.stringify;
