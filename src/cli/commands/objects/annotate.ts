import type { Verb } from '../../verb.js';
import { defineMetadataVerb } from './label.js';

export function define(verb: Verb): void {
  defineMetadataVerb(verb, 'annotations').examples('annotate deploy web owner=shop-team --overwrite');
}
