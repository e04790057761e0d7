import { sole } from '../../../model/collections.ts';
import type { Coverage } from '../../../model/coverage.ts';
import type { Channel } from '../../../model/sources.ts';
import type { Root } from '../../../platform/root.ts';
import { Trouble } from '../files/trouble.ts';

export const LEVELS = ['emerg', 'alert', 'crit', 'err', 'warning', 'notice', 'info', 'debug'];
/** The least important level at which each channel tells of a kill. */
const NEEDED: [Channel, string][] = [
  ['kernel', 'err'],
  ['daemons', 'info'],
];
/** A later folder overrides a file of the same name in an earlier one. */
const FOLDERS = ['/usr/lib/systemd', '/usr/local/lib/systemd', '/run/systemd', '/etc/systemd'];

/** As journald reads them: the main file, then the drop-ins by name. */
export function journaldSettings(root: Root): Map<string, string> {
  const dropIns = new Map(
    FOLDERS.flatMap((top) => {
      const folder = `${top}/journald.conf.d`;
      const names = new Trouble().attempt(folder, () => root.list(folder)) ?? [];
      return names
        .filter((name) => name.endsWith('.conf'))
        .map((name) => [name, `${folder}/${name}`] as const);
    }),
  );
  const main = FOLDERS.map((top) => root.readText(`${top}/journald.conf`)).findLast(
    (text) => text !== undefined,
  );
  const texts = [main, ...[...dropIns].sort().map(([, path]) => root.readText(path))];
  const settings = texts.join('\n').matchAll(/^[ \t]*(\w+)[ \t]*=(.*)/gm);
  return new Map([...settings].map(([, key = '', value = '']) => [key, value.trim()]));
}

/** The least important level that journald is configured to keep. */
export function storedLevel(root: Root): number | undefined {
  return levelNamed(journaldSettings(root).get('MaxLevelStore'));
}

/** A level is given by its name or its number. */
export function levelNamed(word: string | undefined): number | undefined {
  const level = LEVELS.findIndex((name, number) => word === name || word === String(number));
  return level < 0 ? undefined : level;
}

/** The channels of which a journal keeps too little if it stops at this level. */
export function missedAt(least: number): Coverage['blind'] {
  const missed = NEEDED.filter(([, level]) => least < LEVELS.indexOf(level));
  return Object.fromEntries(
    missed.map(([channel]) => [channel, `the journal keeps nothing below the level ${LEVELS[least]}`]),
  );
}

/** What a journal misses, going by its setting and by the levels and writers that it holds at all. */
export function blindness(
  stored: number | undefined,
  held: readonly string[],
  writers: readonly string[],
): Coverage['blind'] {
  const least = Math.min(stored ?? Infinity, held.length > 0 ? Math.max(...held.map(Number)) : Infinity);
  return {
    ...(sole(writers) === 'kernel' && { daemons: "the journal holds only the kernel's messages" }),
    ...missedAt(least),
  };
}
