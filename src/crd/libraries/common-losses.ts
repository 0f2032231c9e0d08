import { type Loss, lostChange, lostCheck } from '../problems.js';

export const REFINEMENT: Loss = lostCheck('a refinement');

export const TRANSFORM: Loss = lostChange('a transform, since the server stores what was written');

export const FALLBACK: Loss = lostChange('a fallback for invalid values', 'use a default');

export const SECOND_SCHEMA: Loss = lostCheck('the second schema of a pipe', 'put its checks on the first');

export function notJson(type: string): Loss {
  return lostChange(`the type ${type}, which JSON lacks`, 'use a string or a number, such as an ISO date for a time');
}
