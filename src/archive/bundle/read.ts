import * as v from 'valibot';
import { reportFrom, type Finding } from '../../pipeline/investigate/explain.ts';
import { UsageError } from '../../model/errors.ts';
import { checksumOf } from './checksum.ts';
import { BUNDLE_FORMAT, fromJson, LIST_VERSION, MEMBERS } from './format.ts';
import { conclusionSchema, coverageSchema, manifestSchema, recordSchema } from './schema.ts';
import { notABundle, unpack } from './unpack.ts';
import type { Members } from './unpack.ts';

export interface OpenedBundle extends Finding {
  redacted: boolean;
  /** Set when the records no longer give the verdicts that were saved with them. */
  discrepancy?: string;
}

/** Works a bundle's report out again from its records. One that was altered is refused with a UsageError. */
export async function readBundle(file: string): Promise<OpenedBundle> {
  return findingIn(await checkedMembers(file), file);
}

export async function checkedMembers(file: string): Promise<Members> {
  const members = await unpack(file);
  checkVersion(members, file);
  checkSums(members, file);
  return members;
}

/** One member, or the given text from it, as its schema describes it. */
export function memberOf<Output>(
  members: Members,
  name: string,
  schema: v.GenericSchema<unknown, Output>,
  file: string,
  text: string = textOf(members, name),
): Output {
  try {
    return v.parse(schema, fromJson(text));
  } catch (error) {
    const path = v.isValiError(error) ? v.getDotPath(error.issues[0]) : null;
    throw altered(file, path ? `${name} has a bad or missing "${path}"` : `${name} is malformed`);
  }
}

/** The death whose members are in a folder of the bundle, or at its top. */
export function findingIn(members: Members, file: string, folder: string = ''): OpenedBundle {
  const missing = Object.values(MEMBERS).find(
    (name) => name !== MEMBERS.checksums && !members.has(folder + name),
  );
  if (missing) throw altered(file, `${folder}${missing} is missing`);
  const read = <Output>(name: string, schema: v.GenericSchema<unknown, Output>, text?: string): Output =>
    memberOf(members, folder + name, schema, file, text);
  const { question, host, running, writtenBy, redacted } = read(MEMBERS.manifest, manifestSchema);
  const lines = textOf(members, folder + MEMBERS.records)
    .split('\n')
    .filter(Boolean);
  const dossier = {
    host,
    running,
    records: lines.map((line) => read(MEMBERS.records, recordSchema, line)),
    coverage: read(MEMBERS.coverage, coverageSchema),
  };
  const report = reportFrom(dossier, question);
  const saved = read(MEMBERS.report, conclusionSchema);
  const agrees = report.verdicts.every(({ cause, status }) =>
    saved.verdicts.some((verdict) => verdict.cause === cause && verdict.status === status),
  );
  const said = `${saved.verdicts[0]?.cause} ${saved.verdicts[0]?.status}`;
  const discrepancy = agrees
    ? undefined
    : `the bundle was altered, or whokilled ${writtenBy} judged differently: its saved report has other verdicts (${said})`;
  return { report, dossier, question, redacted, discrepancy };
}

function checkVersion(members: Members, file: string): void {
  const manifest = textOf(members, MEMBERS.manifest);
  if (!manifest.includes(BUNDLE_FORMAT) && !members.has(MEMBERS.records)) throw notABundle(file);
  const version = Number(/"version": ?(\d+)/.exec(manifest)?.[1]);
  if (version > LIST_VERSION)
    throw new UsageError(`the bundle ${file} has format version ${version}, which needs a newer whokilled`);
}

function checkSums(members: Members, file: string): void {
  const listed = textOf(members, MEMBERS.checksums).split('\n');
  const missing = [
    MEMBERS.checksums,
    ...listed.filter(Boolean).map((line) => line.replace(/^\w* {2}/, '')),
  ].find((name) => !members.has(name));
  if (missing) throw altered(file, `${missing} is missing`);
  for (const [name, content] of members) {
    if (name !== MEMBERS.checksums && !listed.includes(`${checksumOf(content)}  ${name}`))
      throw altered(file, `${name} does not match its checksum`);
  }
}

function textOf(members: Members, name: string): string {
  return members.get(name)?.toString() ?? '';
}

function altered(file: string, how: string): UsageError {
  return new UsageError(`the bundle ${file} was altered: ${how}`);
}
