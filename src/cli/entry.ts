// The bundle's entry. Loading it runs nothing, so that a start-up snapshot can be taken after `prepare`.
import { loadCommand } from './command-table.ts';

/** Runs the command in `process.argv`. */
export function start(): void {
  void import('./main.ts');
}

/** Does in advance what every start of this command would do alike: loading, and deriving the prefilters. */
export async function prepare(command: 'explain' | 'run'): Promise<void> {
  await Promise.all([import('./parse.ts'), loadCommand(command)]);
  if (command === 'run') return;
  const { pastedWordsFor, wordsFor } = await import('../pipeline/writers/vocabulary.ts');
  for (const wanted of ['deaths', 'ends', 'landmarks', 'anything'] as const)
    for (const derive of [wordsFor, pastedWordsFor]) derive(wanted);
}
