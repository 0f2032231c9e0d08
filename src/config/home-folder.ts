import { homedir } from 'node:os';

/** The user's home folder. A container's user may have none: no `HOME`, and no entry in /etc/passwd. */
export function homeFolder(): string | undefined {
  try {
    return homedir() || undefined;
  } catch {
    return undefined;
  }
}
