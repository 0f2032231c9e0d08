// What the HTTP library of @kubernetes/client-node 2 expects of Node 22. It never calls the first, since no API server sends zstd.
require('node:zlib').createZstdDecompress ??= () => {};
require('node:worker_threads').markAsUncloneable ??= () => {};
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};
