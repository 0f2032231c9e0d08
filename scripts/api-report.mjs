// Writes api/, which a test compares with the build, so that no change to the public API goes unnoticed.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from './project.mjs';
import { apiReport, publicApi } from './public-api.mjs';

const report = apiReport(publicApi());
rmSync(join(root, 'api'), { recursive: true, force: true });
mkdirSync(join(root, 'api'));
for (const [file, text] of Object.entries(report)) writeFileSync(join(root, 'api', file), text);
