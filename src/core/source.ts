/** A place in an input. Lines and columns count from 1. */
export interface SourceLocation {
  file?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
}

/** Something about an input that its author should know, but that did not stop the work. */
export interface Warning extends SourceLocation {
  /** One line that starts with the place. */
  message: string;
}

/** Puts `file:line:column: ` before a text, with as much of the place as is known. */
export function withLocation(text: string, { file, line, column }: SourceLocation = {}): string {
  if (line === undefined) return file === undefined ? text : `${file}: ${text}`;
  if (file === undefined) return `line ${line}${column === undefined ? '' : `, column ${column}`}: ${text}`;
  return `${file}:${line}${column === undefined ? '' : `:${column}`}: ${text}`;
}

export function warningAt(text: string, { file, line }: SourceLocation): Warning {
  return { message: withLocation(text, { file, line }), file, line };
}
