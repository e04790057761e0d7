import { wrap } from '../../../src/pipeline/render/layout.ts';
import { renderText } from '../../../src/pipeline/render/text.ts';
import { accounted, ask } from '../../support/story.ts';

const hostile = ask(500, [accounted(10, 500, 'KILL', { comm: '\x1b[2J\n\u202eevil' })]);

test.each([false, true])('a hostile name stays text (verbose: %s)', (verbose) => {
  const text = renderText(hostile, { verbose });
  expect(text).toContain('\\x1b[2J\\n\\u202eevil (pid 500) was killed by SIGKILL');
  expect(['\x1b', '\u202e'].filter((character) => text.includes(character))).toEqual([]);
});

test('colour is used only when asked for', () => {
  expect(renderText(hostile, { colour: true })).toContain('\x1b[2mexcluded\x1b[0m');
});

test.each([
  [false, ' [1][2][3][4]\n'],
  [true, ' [1][2][3][4][5][6]\n'],
])('a verdict cites only the records that are shown (verbose: %s)', (verbose, citations) => {
  const ids = [1, 2, 3, 4, 5, 6];
  const evidence = ids.map((id) => ({ ...hostile.evidence[0], id }));
  const verdicts = [{ ...hostile.verdicts[0], evidence: ids }];
  expect(renderText({ ...hostile, evidence, verdicts }, { verbose })).toContain(citations);
});

test('wrapping counts wide characters twice, and keeps a command whole', () => {
  expect(wrap('漢字漢字漢字', 5)).toEqual(['漢字', '漢字', '漢字']);
  expect(wrap('now run `sudo whokilled 5`', 20)).toEqual(['now run', '`sudo whokilled 5`']);
});
