export * from '../client-node/v0/index.js';
// The original is CommonJS, whose exports an ES module gets as the default too.
export * as default from '../client-node/v0/index.js';
