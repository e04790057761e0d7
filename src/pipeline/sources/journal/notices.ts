import type { LogRecord } from '../../../model/record.ts';
import { ALL_TIME } from '../../../model/time.ts';
import { LANDMARK_PATTERN } from '../../writers/vocabulary.ts';
import type { JournalReader } from './reader.ts';
import { identifier } from './searches.ts';

/** These say that a log was not being written, which can hold for days before or after they say it. */
const KEEPERS = ['systemd-journald', 'auditd'];
const MOST_NOTICES = 200;
const START = 'Journal started';

export interface Notices {
  /** The newest that the logs' keepers said of what was being logged. */
  records: LogRecord[];
  /** journald logs its start as an info, so a journal that holds one need not be asked for its levels. */
  holdsInfos: boolean;
}

export async function readNotices(reader: JournalReader): Promise<Notices> {
  const matching = (pattern: string): Promise<LogRecord[]> =>
    reader.records({ matches: KEEPERS.map(identifier), range: ALL_TIME, pattern, newest: MOST_NOTICES });
  const found = await matching(`^${START}$|${LANDMARK_PATTERN}`);
  const notices = found.filter(({ text }) => text.toLowerCase().trimEnd() !== START.toLowerCase());
  const isCrowded = found.length >= MOST_NOTICES && notices.length < MOST_NOTICES;
  return {
    records: isCrowded ? await matching(LANDMARK_PATTERN) : notices,
    holdsInfos: found.some(({ writer, text }) => writer === 'systemd-journald' && text === START),
  };
}
