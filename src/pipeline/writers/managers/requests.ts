import { lookUpWord } from '../../../model/collections.ts';
import { parseSignal } from '../../../model/signals.ts';

/** What a command asks a manager to end. */
export interface Request {
  of: 'container' | 'service' | 'job' | 'node' | 'unit' | 'program' | 'login' | 'package';
  /** The names that it gives. None means all that its options or its folder select. */
  targets: string[];
  /** It is Podman's command, which cannot reach Docker's containers. `docker` may be either's. */
  isPodmans?: boolean;
  /** It sends SIGKILL at once. */
  isForced?: boolean;
  /** It sends a signal that is mostly a request to reload or to save. */
  isHarmless?: boolean;
}

const CONTAINER_VERBS = ['stop', 'kill', 'restart', 'rm'];
const COMPOSE_VERBS = [...CONTAINER_VERBS, 'down', 'up'];
const UNIT_VERBS = /^(?:stop|kill|(?:try-|cond|force-)?(?:restart|reload|reload-or-restart)|disable|mask)$/;
const PACKAGE_TOOLS = /^(?:apt|apt-get|aptitude|dpkg|dnf|yum|rpm|zypper|pacman)$/;
const PACKAGE_CHANGES =
  /^(?:(?:re)?install|(?:\w{4}-)?upgrade|update|remove|purge|-[iU]\w{0,3}|-S\w{0,3}|--(?:install|configure|unpack))$/;
/** The options whose value is the next word. */
const TAKES_VALUE =
  /^(?:-[HMcfnpstu]|--(?:time|timeout|signal|file|project-name|context|host|name|namespace|partition))$/;
const MOST_WORDS = 200;
const ENDING_SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGQUIT'];

type Reader = (operands: string[], words: string[]) => Request | undefined;

const container: Reader = (operands, words) => {
  // Here -f is --force, and takes no value.
  const [verb = '', ...targets] = operandsOf(words.filter((word) => !['-f', 'container'].includes(word)));
  if (operands[0] === 'compose') return compose(operands.slice(1), words);
  const isForced = words.some((word) => /^(?:-\w{0,3}f\w{0,3}|--force)$/.test(word));
  if (!CONTAINER_VERBS.includes(verb) || (verb === 'rm' && !isForced)) return undefined;
  return { of: 'container', targets, isForced: verb === 'kill' };
};
const compose: Reader = ([verb = '', ...targets]) =>
  COMPOSE_VERBS.includes(verb) ? { of: 'service', targets, isForced: verb === 'kill' } : undefined;
const unit: Reader = ([verb = '', ...targets]) =>
  UNIT_VERBS.test(verb) ? { of: 'unit', targets } : undefined;
const initScript: Reader = ([name = '', verb = ''], words) => unit([verb, name], words);
const upgrade: Reader = () => ({ of: 'package', targets: [] });

function scontrol([verb = '', ...words]: string[]): Request | undefined {
  if (verb.startsWith('requeue')) return { of: 'job', targets: words.flatMap((each) => each.split(',')) };
  const nodes = /\bnode(?:name)?=(\S+)/i.exec(words.join(' '))?.[1];
  const isDown = verb === 'update' && words.some((word) => /^state=down$/i.test(word));
  return nodes && isDown ? { of: 'node', targets: nodes.split(',') } : undefined;
}

const READERS: Record<string, Reader> = {
  docker: container,
  podman: (operands, words) => {
    const request = container(operands, words);
    return request && { ...request, isPodmans: true };
  },
  nerdctl: container,
  crictl: container,
  ctr: ([noun = '', verb, ...targets]) =>
    /^t(?:asks?)?$/.test(noun) && verb === 'kill' ? { of: 'container', targets } : undefined,
  'docker-compose': compose,
  'podman-compose': compose,
  systemctl: unit,
  service: initScript,
  'invoke-rc.d': initScript,
  scancel: (targets) => ({ of: 'job', targets: targets.flatMap((each) => each.split(',')) }),
  scontrol,
  supervisorctl: ([verb = '', ...targets]) =>
    ['stop', 'restart', 'shutdown', 'reload'].includes(verb)
      ? { of: 'program', targets: targets.filter((each) => each !== 'all') }
      : undefined,
  loginctl: ([verb = '', ...targets]) =>
    /^(?:terminate|kill)-(?:user|session)$/.test(verb) ? { of: 'login', targets } : undefined,
  needrestart: upgrade,
  'unattended-upgrade': upgrade,
  'unattended-upgrades': upgrade,
};

/** What a command line asks for, if it is one that can end other processes through their manager. */
export function requestIn(commandLine: string): Request | undefined {
  const isScript = /^\S*\b(?:ba|da)?sh -\w*c /.test(commandLine);
  return (isScript ? commandLine.split(/;|&&/, MOST_WORDS) : [commandLine]).map(requestOf).find(Boolean);
}

function requestOf(command: string): Request | undefined {
  const all = command.split(/[\s'"]+/, MOST_WORDS).filter(Boolean);
  // A script's command line begins with its interpreter.
  const first = all.findIndex(
    (word) => !/^-|(?:^|\/)(?:python[\d.]*|perl|(?:ba|da)?sh|env|exec)$/.test(word),
  );
  const [path = '', ...words] = all.slice(Math.max(0, first));
  const program = path.slice(path.lastIndexOf('/') + 1);
  if (PACKAGE_TOOLS.test(program)) {
    const onlyLists = program.startsWith('apt') && words.includes('update');
    return words.some((word) => PACKAGE_CHANGES.test(word)) && !onlyLists ? upgrade([], words) : undefined;
  }
  const request = lookUpWord(READERS, program)?.(operandsOf(words), words);
  const given = /(?:^| )(?:-s[= ]?|--signal[= ])(\w+)/.exec(words.join(' '))?.[1];
  if (given === undefined || !request) return request;
  const signal = parseSignal(given) ?? '';
  return { ...request, isForced: signal === 'SIGKILL', isHarmless: !ENDING_SIGNALS.includes(signal) };
}

function operandsOf(words: string[]): string[] {
  return words.filter((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(words[index - 1] ?? ''));
}
