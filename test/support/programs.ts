import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Puts a Node program in a folder, and gives its path. It can call `fs`, and has its arguments in `args`. */
export function programIn(folder, name, code) {
  const path = join(folder, name);
  const prelude = "const fs = require('node:fs'), args = process.argv.slice(2);";
  writeFileSync(path, `#!/usr/bin/env node\n${prelude}\n${code}\n`, { mode: 0o755 });
  return path;
}
