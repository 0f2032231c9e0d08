// The licences of the packages that the build has bundled.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';

const folderOf = (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path.replaceAll(sep, '/'))?.[0];

/** `modules` are the paths of all the files that went into a bundle. */
export function licencesOf(modules) {
  const folders = new Set(modules.flatMap((path) => folderOf(path) ?? []));
  return [...folders]
    .sort((a, b) => (a < b ? -1 : 1))
    .map((folder) =>
      licenceOf(
        folder,
        modules.filter((path) => folderOf(path) === folder),
      ),
    )
    .join('\n');
}

function licenceOf(folder, modules) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const text = file === undefined ? noticesOf(modules) : readFileSync(join(folder, file), 'utf8').trim();
  if (text === '') throw new Error(`${name} is bundled, but its licence was not found`);
  return `# ${name} ${version}\n\n${text}\n`;
}

/** A package with no licence file has its notices at the top of each module. */
function noticesOf(modules) {
  const notices = modules.flatMap((path) => /^\/\/ Copyright.*(?:\n\/\/.*)*/.exec(readFileSync(path, 'utf8')) ?? []);
  const byHolder = new Map(
    notices
      .sort()
      .reverse()
      .map((notice) => [notice.split('\n', 1)[0], notice]),
  );
  return [...byHolder.values()].join('\n\n').replace(/^\/\/ ?/gm, '');
}
