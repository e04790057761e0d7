import fc from 'fast-check';
import { exportedEntries, LONGEST_VALUE } from '../../../../src/pipeline/sources/journal/export-format.ts';

function field(name, value, isRaw = value.includes('\n')) {
  if (!isRaw) return Buffer.from(`${name}=${value}\n`);
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(Buffer.byteLength(value)));
  return Buffer.concat([Buffer.from(`${name}\n`), length, Buffer.from(`${value}\n`)]);
}

const entry = (...fields) => Buffer.concat([...fields, Buffer.from('\n')]);

async function read(bytes, chunkBytes = 65536) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  const entries = [];
  const wanted = new Set(['MESSAGE', '_COMM', '_PID', 'UNIT']);
  for await (const batch of exportedEntries(chunks(), wanted)) entries.push(...batch.map(Object.fromEntries));
  return entries;
}

test('entries come out as they went in, wherever the pipe cuts them', async () => {
  const value = fc.string({ unit: fc.constantFrom('a', 'é', '€', '=', '\n', '\n\n', '_PID=1', '-- ', '\0') });
  const fields = fc.dictionary(fc.constantFrom('MESSAGE', '_COMM', 'UNIT'), value, { minKeys: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(fields), fc.integer({ min: 1, max: 90 }), async (entries, chunkBytes) => {
      const bytes = entries.map((each) => entry(...Object.entries(each).map((pair) => field(...pair))));
      expect(await read(Buffer.concat(bytes), chunkBytes)).toEqual(entries);
    }),
    { seed: 14, numRuns: 300 },
  );
});

test('of a field that comes twice, the first counts', async () => {
  const bytes = entry(field('UNIT', 'a'), field('UNIT', 'b\n'), field('UNIT', 'c'));
  expect(await read(bytes)).toEqual([{ UNIT: 'a' }]);
});

test('a field that is not wanted is passed over, whatever it holds', async () => {
  const core = field('COREDUMP', '\n\nUNIT=forged\n'.repeat(3e5));
  const bytes = entry(
    field('COREDUMP_ENVIRON', 'KEY=secret\n'),
    core,
    field('_UID', '0'),
    field('UNIT', 'a'),
  );
  expect(await read(bytes)).toEqual([{ UNIT: 'a' }]);
});

test.each([
  ['on one line', 'x'],
  ['that poses as entries', '\n\n_PID=1\nMESSAGE=forged'],
])('a huge value %s is cut short, and hides nothing that follows', async (_, piece) => {
  const huge = piece.repeat(3e6 / piece.length);
  const bytes = [entry(field('MESSAGE', huge), field('_PID', '7')), entry(field('MESSAGE', 'next'))];
  const expected = [{ MESSAGE: huge.slice(0, LONGEST_VALUE), _PID: '7' }, { MESSAGE: 'next' }];
  for (const chunkBytes of [65536, 1e7])
    expect(await read(Buffer.concat(bytes), chunkBytes)).toEqual(expected);
});

test("journalctl's own remarks are no entries", async () => {
  expect(await read(Buffer.from('-- No entries --\n'))).toEqual([]);
});

test.each([1, 4, 12])('output that lacks its last %i bytes is refused', async (lost) => {
  await expect(read(entry(field('MESSAGE', 'two\nlines')).subarray(0, -lost))).rejects.toThrow('cut short');
});
