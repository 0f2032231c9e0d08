// Supplies the functions of Node 22 that the HTTP library of @kubernetes/client-node 2 expects. `createZstdDecompress`
// is never called, since no API server sends zstd.
require('node:zlib').createZstdDecompress ??= () => {};
require('node:worker_threads').markAsUncloneable ??= () => {};
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};
