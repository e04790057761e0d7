const CLASS_OR_SPACE = /\\.|\[(?:\\.|[^\]\\]){0,200}\]| \??/g;

/** Every wording begins so. */
export const WORDING_START = '^\\s*(?!\\s)';

/**
 * Joins the parts into one pattern, anchored at the start. Pasting and mailing change spacing, so a
 * space stands for a run of white space, and " ?" for a run that may be empty.
 */
export function wording(...parts: RegExp[]): RegExp {
  return new RegExp(`${WORDING_START}${loosely(parts)}`, 's');
}

/**
 * The same for a wording that is distinctive enough to count behind any prefix, or in the middle of a
 * progress bar, though not where a sentence quotes it. It is linear only if its runs are bounded.
 */
export function anywhere(...parts: RegExp[]): RegExp {
  return new RegExp(`(?<![A-Za-z\`])${loosely(parts)}`, 's');
}

function loosely(parts: readonly RegExp[]): string {
  const source = parts.map((part) => `(?:${part.source})`).join('');
  // The runs are bounded so that a wildcard before one cannot make matching quadratic.
  return source.replace(CLASS_OR_SPACE, (token) =>
    token === ' ' ? '\\s{1,40}' : token === ' ?' ? '\\s{0,40}' : token,
  );
}
