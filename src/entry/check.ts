export { check, type CheckOptions } from '../check/check.js';
export type { Finding, RuleName, Severity } from '../check/finding.js';
