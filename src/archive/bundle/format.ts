export const BUNDLE_FORMAT = 'whokilled-bundle';
/** The bundle of one death has version 1, which every release opens. That of a list needs version 2. */
export const [DEATH_VERSION, LIST_VERSION] = [1, 2];

/** The members of the archive. The checksums cover all the others, in the form that sha256sum reads. */
export const MEMBERS = {
  manifest: 'manifest.json',
  report: 'report.json',
  records: 'records.jsonl',
  coverage: 'coverage.json',
  checksums: 'SHA256SUMS',
} as const;

/** A list's bundle has these, a manifest, the checksums, and the other members in a folder for each death. */
export const LIST_MEMBERS = { list: 'list.json', page: 'index.html' } as const;

const SPAN_ENDS = ['earliest', 'latest'];

/** JSON has no infinity, so the open end of a span is written as "Infinity" or "-Infinity". */
export function toJson(value: unknown, indent?: number): string {
  const spellOut = (key: string, member: unknown): unknown =>
    SPAN_ENDS.includes(key) && (member === Infinity || member === -Infinity) ? String(member) : member;
  return `${JSON.stringify(value, spellOut, indent)}\n`;
}

export function fromJson(text: string): unknown {
  return JSON.parse(text, (key, member: unknown) =>
    SPAN_ENDS.includes(key) && (member === 'Infinity' || member === '-Infinity') ? Number(member) : member,
  );
}
