import { investigate } from '../../../../src/index.ts';
import { ALL_TIME } from '../../../../src/model/time.ts';
import { findJournals } from '../../../../src/pipeline/sources/journal/files.ts';
import { journalStore } from '../../../../src/pipeline/sources/journal/store.ts';
import { WRITE_FAILURE } from '../../../../src/pipeline/writers/systemd/journald.ts';
import { patternsFor } from '../../../../src/pipeline/writers/vocabulary.ts';
import { WORDING_START } from '../../../../src/pipeline/writers/wording.ts';
import { openRoot } from '../../../../src/platform/root.ts';
import { chatter, madeHost, minutes, NEXT_BOOT } from '../../../archive/sweep/support.ts';

const line = (at, writer, MESSAGE, more) => ({ at, fields: { MESSAGE, SYSLOG_IDENTIFIER: writer, ...more } });

async function reading(entries, ...queries) {
  const host = madeHost();
  host.journal(entries);
  const store = journalStore(findJournals(openRoot(host.root))[0]);
  const texts = [];
  for (const query of queries)
    for await (const batch of store.read(query)) texts.push(...batch.map(({ text }) => text));
  return { texts, ...(await store.coverage()) };
}

test("journalctl finds every landmark by its pattern, and leaves the lines that only share a landmark's words", async () => {
  const patterns = patternsFor('landmarks');
  expect(patterns.filter(({ regex }) => !regex.source.startsWith(WORDING_START))).toEqual([]);
  const samples = patterns.map(({ sample }) => sample);
  const entries = [...samples, 'Reached target timers.target - Timers.'].map((text, index) =>
    line(minutes(index), 'systemd', text),
  );
  expect(await reading(entries, { kind: 'landmarks', range: ALL_TIME })).toMatchObject({
    texts: samples,
    state: 'read',
  });
});

test('the two steps of a search find a pid at every level, of busy and of quiet writers', async () => {
  const entries = ['kernel', 'systemd', 'earlyoom'].flatMap((writer, index) =>
    [3, 4, 6, 7].map((PRIORITY) =>
      line(minutes(10 * index + PRIORITY), writer, `${writer} ${PRIORITY}: 4410`, { PRIORITY }),
    ),
  );
  const steps = ['quick', 'rest'].map((step) => ({ kind: 'pid', pid: 4410, step, range: ALL_TIME }));
  const { texts } = await reading(entries, ...steps);
  expect(new Set(texts)).toEqual(new Set(entries.map(({ fields }) => fields.MESSAGE)));
});

test('a failure to write is traced back, however often journald has started since', async () => {
  const said = (minute, text) =>
    line(minutes(minute), 'systemd-journald', text, { _TRANSPORT: 'driver', PRIORITY: 6 });
  const { gaps } = await reading([
    chatter(minutes(0)),
    said(100, WRITE_FAILURE.sample),
    ...Array.from({ length: 250 }, (_, index) => said(200 + index, 'Journal started')),
  ]);
  expect(gaps).toMatchObject([{ earliest: minutes(0), reason: 'journald could not write' }]);
});

describe('a window', () => {
  const window = { kind: 'window', range: { earliest: minutes(10), latest: minutes(12) } };

  test('of a quiet journal is whole, though its neighbours lie far off', async () => {
    const entries = [0, 11, 60].map((minute) => chatter(minutes(minute)));
    expect(await reading(entries, window)).toMatchObject({ texts: ['tick'], gaps: [] });
  });

  test.each([
    ['opens', [0, 5], [11, 60], { earliest: minutes(5), latest: minutes(11) }],
    ['closes', [0, 11], [30, 60], { earliest: minutes(11), latest: minutes(30) }],
  ])('that %s while the host is down has a gap', async (_, before, after, gap) => {
    const entries = [
      ...before.map((minute) => chatter(minutes(minute))),
      ...after.map((minute) => chatter(minutes(minute), { boot: NEXT_BOOT })),
    ];
    expect((await reading(entries, window)).gaps).toEqual([
      { ...gap, reason: 'the log of a boot ends there' },
    ]);
  });
});

const start = (more) => line(minutes(1), 'systemd-journald', 'Journal started', more);

test("journald's start is no landmark", async () => {
  const entries = [start({ _TRANSPORT: 'driver', PRIORITY: 6 })];
  expect(await reading(entries, { kind: 'landmarks', range: ALL_TIME })).toMatchObject({ texts: [] });
});

test.each([
  ["a warning that poses as journald's start", [start({ PRIORITY: 4 })], ['daemons']],
  ["journald's start", [start({ _TRANSPORT: 'driver', PRIORITY: 6 })], []],
  ['an info of anyone', [line(minutes(1), 'app', 'tick', { PRIORITY: 6 })], []],
])('what a journal keeps is told from its entries: %s', async (_, entries, channels) => {
  const { blind } = await reading([line(minutes(0), 'app', 'oh', { PRIORITY: 3 }), ...entries]);
  expect(Object.keys(blind)).toEqual(channels);
});

test("a signal that auditd's own log lacks is taken whole from the journal", async () => {
  const host = madeHost();
  for (const minute of [0, 60]) host.killed({ at: minutes(minute), victims: [{ pid: 77 }] });
  const record = (type, MESSAGE, more) =>
    line(minutes(10), 'audit', MESSAGE, {
      ...{
        _TRANSPORT: 'audit',
        _AUDIT_ID: 1,
        _AUDIT_TYPE: type,
        _SOURCE_REALTIME_TIMESTAMP: minutes(10) * 1000,
      },
      ...more,
    });
  host.journal([
    record(
      1300,
      'SYSCALL arch=c000003e syscall=62 success=yes exit=0 a0=113a a1=9 a2=0 a3=0 ppid=1 pid=900 uid=0 comm="reaper"',
    ),
    record(1318, 'OBJ_PID opid=4410 oauid=1001 ouid=1001 oses=4 ocomm="job"', { _AUDIT_FIELD_OPID: 4410 }),
  ]);
  expect(await investigate({ target: 4410, root: host.root })).toMatchObject({
    cause: 'peer-signal',
    killer: { comm: 'reaper' },
  });
});
