import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import project from '../../../package.json' with { type: 'json' };
import type { Finding } from '../../pipeline/investigate/explain.ts';
import type { Privacy } from '../../pipeline/render/privacy/redact.ts';
import { checksumOf } from './checksum.ts';
import { BUNDLE_FORMAT, DEATH_VERSION, MEMBERS, toJson } from './format.ts';

const BLOCK = 512;
/** A bundle is so small that setting up zlib's usual tables would take longer than packing it. */
const QUICK_START = { level: 3, memLevel: 5 };

type Member = [name: string, text: string];

/** The result of `shareable(finding, privacy)` as a .tar.gz. The same finding always gives the same bytes. */
export function packShareable(finding: Finding, privacy: Privacy = {}): Buffer {
  return tarOf(membersOf(finding, privacy), finding.report.end?.time);
}

/** What every manifest begins with. */
export function headingOf(version: number, { redact, anonymize }: Privacy): object {
  const privacy = { redacted: redact !== false, anonymized: anonymize === true };
  return { format: BUNDLE_FORMAT, version, writtenBy: project.version, ...privacy };
}

export function membersOf({ report, question, dossier }: Finding, privacy: Privacy): Member[] {
  const { host, running, records, coverage } = dossier;
  return Object.entries({
    [MEMBERS.manifest]: toJson({ ...headingOf(DEATH_VERSION, privacy), question, host, running }, 2),
    [MEMBERS.report]: `${JSON.stringify(report, null, 2)}\n`,
    [MEMBERS.records]: records.map((record) => toJson(record)).join(''),
    [MEMBERS.coverage]: toJson(coverage, 2),
  });
}

/** A .tar.gz of the members and their checksums. */
export function tarOf(members: readonly Member[], time: string | null | undefined): Buffer {
  const files = members.map(([name, text]) => [name, Buffer.from(text)] as const);
  const checksums = files.map(([name, content]) => `${checksumOf(content)}  ${name}\n`).join('');
  const mtime = new Date(time ?? 0);
  const blocks = [...files, [MEMBERS.checksums, Buffer.from(checksums)] as const].flatMap(
    ([path, content]) => {
      const header = Buffer.alloc(BLOCK);
      new Header({ path, size: content.length, mode: 0o644, type: 'File', uid: 0, gid: 0, mtime }).encode(
        header,
      );
      return [header, content, Buffer.alloc(-content.length & (BLOCK - 1))];
    },
  );
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), QUICK_START);
}
