export * from '../client-node/v0/index.js';
