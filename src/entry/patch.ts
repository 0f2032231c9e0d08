export { applyStrategicPatch } from '../patch/apply-strategic-patch.js';
export { createJsonPatch } from '../patch/create-json-patch.js';
export { applyJsonPatch, type JsonPatchOperation, jsonPointer } from '../patch/json-patch.js';
export { applyMergePatch, createMergePatch, threeWayMergePatch } from '../patch/merge-patch.js';
export { type MergeRules, mergeRulesOf } from '../schema/merge-rules.js';
export type { OpenApiDocument } from '../schema/open-api.js';
export { threeWayStrategicPatch } from '../patch/strategic-patch.js';
export type { ThreeVersions } from '../patch/three-versions.js';
