// What the bundles of the library, of the command and of dist/shared/ have in common.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

import { root } from './project.mjs';

export const mainFields = ['module', 'main'];
export const alias = {
  // This module's other exports load every legacy encoding's tables and Node's web streams, which takes 15 ms.
  '@exodus/bytes/encoding-browser.js': resolve(root, 'node_modules/@exodus/bytes/fallback/encoding.api.js'),
  // The `yaml` package's build for Node is CommonJS, from which unused code cannot be dropped.
  yaml: resolve(root, 'node_modules/yaml/browser/index.js'),
};

/** Every warning of Rolldown's fails the build, except those about speed, which depend on the machine. */
export const STRICT = {
  checks: { bundlerTimings: false },
  onwarn(warning) {
    throw new Error(warning.message);
  },
};

/** Writes a file that the command loads. Its first line is a hash, by which the launcher recognises its cached bytecode. */
export function writeScript(path, code) {
  const text = asAscii(code);
  const hash = createHash('sha256').update(text).digest('hex');
  writeFileSync(path, text.startsWith('#!') ? text : `// ${hash}\n${text}`);
}

/**
 * Node reads a file of pure ASCII several times as fast. esbuild escapes other characters in strings, but leaves those
 * in regular expressions, where an escape means the same, and in comments.
 */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
