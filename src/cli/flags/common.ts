// Single flags that several verbs have. Each function makes a new `Option`, since a verb may change it.
import { Option } from 'commander';

import { shortFlagValue } from './values.js';

export const selector = (): Option =>
  new Option('-l, --selector <selector>', 'a label selector, such as tier=web').argParser(shortFlagValue);

export const subresource = (): Option => new Option('--subresource <name>', 'a subresource, such as status');

export const fieldManager = (usual: string): Option =>
  new Option('--field-manager <name>', "the writer's name in managedFields").default(usual);

/** Makes a plain switch whose name begins with --no-, which commander would otherwise read as the negation of another. */
export const negative = (flag: string, description: string): Option =>
  Object.assign(new Option(flag, description), { negate: false });

export const noHeaders = (): Option => negative('--no-headers', 'print no headings');
