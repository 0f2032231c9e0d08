import type { ReadStream } from 'node:fs';

export * from '../common.js';
export type { LooseCluster as Cluster } from '../config/kube-config.js';
export type { RequestResult } from '../informer/watch-events.js';
export * from './authentication.js';
export * from './conversions.js';
export * from './generated/apis.js';
export * from './generated/models.js';
export * from './kube-config.js';
export * from './monitoring.js';
export * from './object-api.js';
export * from './pods.js';
export { HttpError } from './request-options.js';
export * from './watching.js';

/** A file's bytes, with its name and type. No operation takes one. */
export interface RequestDetailedFile {
  value: Buffer;
  options?: { filename?: string; contentType?: string };
}

/** A file in any form. No operation takes one. */
export type RequestFile = string | Buffer | ReadStream | RequestDetailedFile;
