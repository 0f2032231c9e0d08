// What a release of @kubernetes/client-node offers: names and types from its declarations, and requests by calling it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { original } from './client-node-originals.mjs';

const declarations = (...path) => readFileSync(join(...path), 'utf8').replace(/\/\*\*.*?\*\//gs, '');

/** A type as the generated tables write it: `T[]` for a list, and `T{}` for a map. */
function compact(type) {
  const [, item, value] = /^(?:Array<(.*)>|\{\s*\[key: string\]: (.*);\s*\})$/s.exec(type) ?? [];
  return item ? `${compact(item)}[]` : value ? `${compact(value)}{}` : type;
}

const fieldsIn = (text, pattern) =>
  Array.from(text.matchAll(pattern), ([, name, mark, type]) => ({ name, isRequired: !mark, type: compact(type) }));

/** `models` has the fields of each model by its name, and `apis` the operations of each API class. */
export async function factsOf(name) {
  const { exports, dist } = original(name);
  const isPositional = 'HttpError' in exports;
  const folder = join(dist, isPositional ? 'gen/model' : 'gen/models');
  const models = new Map();
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.d.ts'))) {
    const text = declarations(folder, file);
    const [, model] = /class (\w+)/.exec(text) ?? [];
    if (exports[model]?.attributeTypeMap === undefined) continue;
    const required = new Set(Array.from(text.matchAll(/^ {4}'([^']+)':/gm), ([, field]) => field));
    const fields = exports[model].attributeTypeMap;
    models.set(
      model,
      fields.map((field) => ({ ...field, type: compact(field.type), isRequired: required.has(field.name) })),
    );
  }
  const apis = isPositional ? positionalApis(exports, dist) : namedApis(exports, dist);
  for (const [api, operations] of apis) {
    for (const operation of operations) {
      Object.assign(
        operation,
        await locate((isPositional ? callPositional : callNamed).bind(null, exports, api), operation),
      );
    }
  }
  return { models, apis };
}

function namedApis(exports, dist) {
  const text = declarations(dist, 'gen/types/ObjectParamAPI.d.ts');
  const requests = new Map(
    Array.from(text.matchAll(/interface (\w+) \{(.*?)^\}/gms), ([, name, body]) => [name, body]),
  );
  const apis = Array.from(text.matchAll(/class Object(\w+) \{(.*?)^\}/gms), ([, api, body]) => {
    const methods = [...body.matchAll(/^ {4}(\w+)(?<!WithHttpInfo)\(param\??: (\w+), .*\): Promise<(.*)>;/gm)];
    const operations = methods.map(([, name, request, result]) => {
      return { name, request, result, parameters: fieldsIn(requests.get(request), /(\w+)(\??): (.*);/g) };
    });
    return [api, operations];
  });
  return new Map(apis.filter(([api]) => api in exports));
}

function positionalApis(exports, dist) {
  const files = readdirSync(join(dist, 'gen/api')).filter((file) => file.endsWith('Api.d.ts'));
  const apis = files.map((file) => {
    const text = declarations(dist, 'gen/api', file);
    const methods = [...text.matchAll(/^ {4}(\w+)\(([^\n]*?)options\?: \{[^(]*?body\??: (\w+);/gm)];
    const operations = methods.map(([, name, parameters, result]) => {
      return { name, result, parameters: fieldsIn(parameters, /(\w+)(\??): ([^,]*),/g) };
    });
    return [/class (\w+)/.exec(text)[1], operations];
  });
  return new Map(apis.filter(([api]) => api in exports));
}

/** Calls an operation with a recognisable value for each argument, and finds where each value lands in the request. */
async function locate(call, { name, parameters }) {
  const marks = Object.fromEntries(
    parameters.map((each) => [each.name, each.name === 'body' ? {} : `-${each.name}-mark`]),
  );
  const {
    method,
    url,
    query = Object.fromEntries(new URL(url).searchParams),
  } = await call(name, marks).catch((sent) => sent);
  const path = new URL(url).pathname.replace(/-(\w+)-mark/g, '{$1}');
  for (const parameter of parameters.filter((each) => each.name !== 'body' && !path.includes(`{${each.name}}`))) {
    parameter.baseName = Object.keys(query).find((key) => query[key] === marks[parameter.name]);
    if (parameter.baseName === undefined) throw new Error(`${name} does not send ${parameter.name}`);
  }
  return { method, path };
}

// The server's URL in the calls below. Each call rejects with its request, and sends nothing.
const NOWHERE = 'https://cluster.invalid';

function callNamed({ createConfiguration, ServerConfiguration, wrapHttpLibrary, ...exports }, api, name, marks) {
  const send = (request) => Promise.reject({ method: request.getHttpMethod(), url: request.getUrl() });
  const baseServer = new ServerConfiguration(NOWHERE, {});
  return new exports[api](createConfiguration({ baseServer, httpApi: wrapHttpLibrary({ send }) }))[name](marks);
}

function callPositional(exports, api, name, marks) {
  const client = new exports[api](NOWHERE);
  client.addInterceptor(({ method, uri, qs }) => Promise.reject({ method, url: uri, query: qs }));
  return client[name](...Object.values(marks));
}
