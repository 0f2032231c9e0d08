// A stand-in for a kubelet and its runtime, which a real API server talks to. Its containers run local processes.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';

import { generate } from 'selfsigned';

import { acceptStreams, acceptWebSocket, refuse, SPDY, V4, V5, wayOf } from './channels.mjs';
import { Container } from './container.mjs';
import { serveAttach, serveExec, serveForward } from './sessions.mjs';

export { SPDY, V4, V5 };

/** With these features, an API server passes the v5 protocol through to the kubelet, and does not translate it. */
export const UNTRANSLATED = ['--feature-gates=TranslateStreamCloseWebsocketRequests=false'];

const CHANNELS = ['stdin', 'stdout', 'stderr', 'status', 'resize'];

/** `offers` are the protocols in which this kubelet will exec and attach. */
export async function startKubelet(kube, { offers = [V4, V5, SPDY], hasPty = false } = {}) {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'kubelet' }], { keyType: 'ec' });
  const kubelet = new Kubelet(kube, createServer({ cert, key }), { offers, hasPty });
  await kubelet.register();
  return kubelet;
}

class Kubelet {
  nodeName = `node-${randomUUID()}`;
  /** The upgrades that are open, each with its `socket` and a `close` that ends it in good order. */
  wires = new Set();
  /** The protocol of each upgrade that was granted. */
  granted = [];
  #pods = new Map();
  #sockets = new Set();
  #kube;
  #server;
  #options;

  constructor(kube, server, options) {
    [this.#kube, this.#server, this.#options] = [kube, server, options];
    server.on('secureConnection', (socket) => {
      this.#sockets.add(socket.on('error', () => {}).once('close', () => this.#sockets.delete(socket)));
    });
    server.on('request', (request, response) => {
      const { container, query } = this.#find(request);
      if (container === undefined) response.writeHead(404).end('pod does not exist');
      else container.serveLog(query, response);
    });
    server.on('upgrade', (request, socket) => this.#upgrade(request, socket));
  }

  async register() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const status = {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: this.#server.address().port } },
    };
    await this.#kube.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: this.nodeName }, status });
  }

  /** Makes a Pod that runs in `folder`. It gives the object, and what stands for each container. */
  async addPod({ metadata, containers = [{ name: 'main' }], initContainers = [], restartPolicy, status, folder, env }) {
    const withImages = (list) => list.map((each) => ({ image: 'example.test/app', ...each }));
    const spec = {
      nodeName: this.nodeName,
      restartPolicy,
      containers: withImages(containers),
      initContainers: withImages(initContainers),
    };
    const made = await this.#kube.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec });
    const running = this.runContainers({ metadata: made.metadata, spec }, { folder, env });
    const pod = await this.#kube.patch(made, {
      merge: { status: { phase: 'Running', ...status } },
      subresource: 'status',
    });
    return { pod, ...running };
  }

  /** Starts the containers of a Pod that is on this node, and gives them by name. */
  runContainers({ metadata, spec }, { folder, env } = {}) {
    const running = {};
    for (const each of [...(spec.initContainers ?? []), ...spec.containers]) {
      running[each.name] = new Container({ folder, env, hasPty: this.#options.hasPty });
      if (each.command) running[each.name].start(each);
    }
    this.#pods.set(`${metadata.namespace}/${metadata.name}`, { spec, running });
    return running;
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  async stop() {
    this.cut();
    this.#server.close();
    for (const { running } of this.#pods.values()) for (const container of Object.values(running)) container.stop();
    await this.#kube.delete({ apiVersion: 'v1', kind: 'Node', metadata: { name: this.nodeName } });
  }

  #find({ url }) {
    const { pathname, searchParams: query } = new URL(url, 'https://kubelet');
    const [, verb, namespace, name, container] = pathname.split('/');
    const pod = this.#pods.get(`${namespace}/${name}`);
    return { verb, query, pod, container: pod?.running[container] };
  }

  #upgrade(request, socket) {
    const { verb, query, pod, container } = this.#find(request);
    const way = wayOf(request, verb === 'portForward' ? [V4, SPDY] : this.#options.offers);
    if (pod === undefined) return refuse(socket, 404, 'pod does not exist');
    if (way === undefined) return refuse(socket, 403, 'this kubelet does not speak that protocol');
    if (container?.isRunning === false) return refuse(socket, 500, 'container not found');
    this.granted.push(way);
    const accept = (protocol, channels, streams, serve) => {
      const onOpen = (all) => {
        const wire = { ...Object.fromEntries(streams.map((name) => [name, all[name]])), close: all.close, socket };
        this.wires.add(wire);
        socket.setMaxListeners(0).once('close', () => this.wires.delete(wire));
        serve(wire);
      };
      if (way === SPDY) acceptStreams(socket, protocol, streams, onOpen);
      else acceptWebSocket(request, socket, way, channels, onOpen);
    };

    if (verb === 'portForward') {
      // kubectl names the port only in a stream's headers, so it gets the Pod's first.
      const port = Number(query.get('port') ?? pod.spec.containers[0].ports[0].containerPort);
      return accept('portforward.k8s.io', ['data', 'error'], ['error', 'data'], (wire) => {
        if (way !== SPDY) for (const stream of [wire.data, wire.error]) stream.write(Buffer.of(port & 255, port >> 8));
        serveForward(port, wire);
      });
    }
    const wanted = {
      status: true,
      stdin: query.has('input'),
      stdout: true,
      stderr: query.has('error'),
      resize: query.has('tty'),
    };
    const streams = Object.keys(wanted).filter((name) => wanted[name]);
    accept(V4, CHANNELS, streams, (wire) =>
      verb === 'exec'
        ? serveExec(container, query.getAll('command'), wanted.resize, wire)
        : serveAttach(container, wire),
    );
  }
}
