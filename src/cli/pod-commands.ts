// The verbs that reach into Pods, and their flags. Each verb's code is loaded only when it runs.
import { type Command, Option } from 'commander';

import { collectList, duration, integer, shortFlagValue, timeout } from './flags.js';
import { negative, selector } from './shared-flags.js';

const POD = 'a Pod, or TYPE/NAME of something that has Pods, such as deploy/web';

/** `args` is the whole command line, since the parser does not say where `--` was. */
export function definePodCommands(keelson: Command, args: string[]): void {
  keelson
    .command('logs')
    .description("print a container's log")
    .argument('[pod]', POD)
    .argument('[container]', 'the same as -c')
    .addOption(container())
    .addOption(selector())
    .option('--all-containers', 'read every container')
    .option('--all-pods', 'read every Pod of a workload, with --prefix')
    .option('-f, --follow', 'go on with later lines, and with -l or --all-pods, with later Pods')
    .option('-p, --previous', 'read the run before the last restart')
    .option('--tail <lines>', 'begin this many lines before the end; -1 is all (default: all, or 10 with -l)', integer)
    .addOption(new Option('--since <duration>', 'begin this long ago').argParser(duration).conflicts('sinceTime'))
    .option('--since-time <time>', 'begin at this time, in RFC 3339')
    .option('--limit-bytes <count>', 'end each log after this many bytes', integer)
    .option('--timestamps', 'begin each line with its time')
    .option('--prefix', 'begin each line with its Pod and container')
    .option('--ignore-errors', 'go on when one log cannot be read')
    .option('--max-log-requests <count>', 'fail sooner than follow more logs than this (default: no limit)', integer)
    .option('--insecure-skip-tls-verify-backend', "have the API server not check the node's certificate")
    .addOption(podTimeout('20s'))
    .action(async (pod: string | undefined, name: string | undefined, _, command: Command) =>
      (await import('./logs.js')).runLogs(pod, name, command.optsWithGlobals()),
    );

  withSessionFlags(keelson.command('exec'))
    .description('run a command in a container, and exit as it does')
    .usage('[options] <pod> -- <command...>')
    .argument('[words...]', `${POD}; then --, and the command`)
    .option('-f, --filename <path>', 'a manifest that names the Pod, in place of an argument', collectList)
    .action(async (words: string[], _, command: Command) => {
      const split = words.length - (args.includes('--') ? args.length - args.indexOf('--') - 1 : 0);
      return (await import('./exec.js')).runExec(words.slice(0, split), words.slice(split), command.optsWithGlobals());
    });

  withSessionFlags(keelson.command('attach'))
    .description("connect to a container's own process")
    .argument('<pod>', POD)
    .argument('[name]', 'for the form TYPE NAME')
    .action(async (pod: string, name: string | undefined, _, command: Command) =>
      (await import('./exec.js')).runAttach(name === undefined ? pod : `${pod}/${name}`, command.optsWithGlobals()),
    );

  keelson
    .command('cp')
    .description('copy a file or a folder into a container, or out of one')
    .argument('<from>', 'a local path, or [NAMESPACE/]POD:PATH')
    .argument('<to>', 'the other of the two')
    .addOption(container())
    .addOption(negative('--no-preserve', 'do not keep modes and owners'))
    .option('--retries <count>', 'how often to begin again after the connection breaks; -1 is no limit', integer)
    .action(async (from: string, to: string, _, command: Command) =>
      (await import('./cp.js')).runCp(from, to, command.optsWithGlobals()),
    );

  keelson
    .command('port-forward')
    .description('listen on local ports, and carry each connection to a Pod')
    .argument('<pod>', `${POD} or svc/web`)
    .argument('<ports...>', 'REMOTE, LOCAL:REMOTE, or :REMOTE for a free local port; REMOTE may be a name')
    .option('--address <addresses>', 'the IP addresses to listen on, with commas (default: localhost)', collectList)
    .addOption(podTimeout('1m'))
    .action(async (pod: string, ports: string[], _, command: Command) =>
      (await import('./port-forward.js')).runPortForward(pod, ports, command.optsWithGlobals()),
    );
}

function withSessionFlags(command: Command): Command {
  return command
    .addOption(container())
    .option('-i, --stdin', 'pass on standard input')
    .option('-t, --tty', 'with -i, use a terminal')
    .option('-q, --quiet', 'print no notes')
    .addOption(podTimeout('1m'));
}

const container = (): Option =>
  new Option('-c, --container <name>', "the container (default: the Pod's default one, or its first)").argParser(
    shortFlagValue,
  );

const podTimeout = (usual: string): Option =>
  new Option(
    '--pod-running-timeout <duration>',
    `how long to wait for a Pod to start; 0 is no limit (default: ${usual})`,
  ).argParser(timeout);
