import { codeOf, messageOf } from './errors.js';

const DESCRIPTIONS = new Map([
  ['ENOENT', 'no such file or directory'],
  ['EACCES', 'permission denied'],
  ['EPERM', 'operation not permitted'],
  ['EROFS', 'read-only file system'],
  ['ENOSPC', 'no space left on device'],
  ['EISDIR', 'a directory, where a file is expected'],
  ['ENOTDIR', 'part of the path is not a directory'],
  ['ENAMETOOLONG', 'the path is too long'],
  ['ELOOP', 'too many symbolic links'],
]);

/** Says why a file operation failed. Unlike Node's message, it leaves out the system call and the path. */
export function describeFileError(error: unknown): string {
  return DESCRIPTIONS.get(String(codeOf(error))) ?? messageOf(error);
}
