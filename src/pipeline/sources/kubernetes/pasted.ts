import { promises } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../../model/errors.ts';
import type { LogRecord } from '../../../model/record.ts';
import { instant, overlaps, widen } from '../../../model/time.ts';
import { DELAYS } from '../../../model/windows.ts';
import { parseJson, timeOf } from '../../writers/kubernetes/objects.ts';
import type { ApiObject } from '../../writers/kubernetes/objects.ts';
import { temporaryFolder } from '../files/temporary.ts';
import { Trouble } from '../files/trouble.ts';
import type { Query, Store } from '../store.ts';
import { cleanLine } from '../text/clean.ts';
import { decodeBytes } from '../text/encoding.ts';
import { inputFile } from '../text/input.ts';
import { readPages } from '../text/pages.ts';
import type { Page } from '../text/pages.ts';
import { FORMATS_TRIED } from '../text/sniff.ts';
import type { TextInput } from '../text/store.ts';
import { nodeOf, objectsIn } from './objects.ts';

const SIGN =
  /\b(?:(?:initC|c)ontainerStatuses|lastState|terminated|involvedObject|auditID)"?:|\bkind"?: ?"?Pod\b|\bregarding"?:/;
const AUDIT_LOG = /^\{"kind":"Event","apiVersion":"audit\.k8s\.io/m;
const CHANGING = /"verb":"(?:delete|deletecollection|patch|update)"|"subresource":"eviction"/;
const STARTS_AS_DOCUMENT = /^\s*(?:apiVersion:|\{\s*"apiVersion")/;
const SNIFFED_PAGES = 64;
const LARGEST_MIB = 64;

interface Found {
  line: number;
  object: ApiObject;
}

/**
 * Takes the pods, events and audit events out of a --log input, since their structure is lost line by line.
 * What else the input holds is left to be read as text, under the same line numbers.
 */
export async function splitOffObjects(
  input: TextInput & { name: string },
): Promise<{ stores: Store[]; rest: TextInput[] }> {
  const trouble = new Trouble();
  const path = await inputFile(input.file);
  const pages = (): AsyncIterable<Page[]> => trouble.guard(input.name, readPages(path));
  const untouched = { stores: [], rest: [input] };
  const head = await headOf(pages());
  if (
    AUDIT_LOG.test(head) &&
    head
      .split('\n', 20)
      .slice(1)
      .every((line) => line === '' || line.includes('{"kind":"Event"'))
  )
    return {
      stores: [objectStore(await auditEvents(pages(), trouble, input.name), input.name, trouble)],
      rest: [],
    };
  if (!SIGN.test(head)) return untouched;

  const { documentsIn, LARGEST_YAML } = await import('./documents.ts');
  const largest = /^\s*apiVersion:/.test(head) ? LARGEST_YAML : LARGEST_MIB << 20;
  const lines = await linesOf(pages(), largest);
  if (!lines && STARTS_AS_DOCUMENT.test(head))
    throw new UsageError(
      `${input.name} is over the limit of ${largest >> 20} MiB for such a list; save one namespace, with -o json`,
    );
  if (!lines) return untouched;
  const plain = lines.map((line) => cleanLine(decodeBytes(line)).replace(/^(?:> ?)+/, ''));
  const found: Found[] = [];
  let hasDocuments = false;
  for (const { from, to, value } of documentsIn(plain)) {
    const objects = objectsIn(value);
    if (!objects) continue;
    hasDocuments = true;
    found.push(...placed(objects, plain, from, to));
    lines.fill('', from, to);
  }
  if (!hasDocuments) return untouched;
  const stores = [objectStore(found, input.name, trouble)];
  if (lines.every((line) => line.trim() === '')) return { stores, rest: [] };
  const file = join(temporaryFolder().path, 'rest');
  await promises.writeFile(file, lines.join('\n'), { encoding: 'latin1', mode: 0o600 });
  return { stores, rest: [{ ...input, file }] };
}

async function headOf(batches: AsyncIterable<Page[]>): Promise<string> {
  const head: Page[] = [];
  for await (const pages of batches) if (head.push(...pages) >= SNIFFED_PAGES) break;
  return head
    .slice(0, SNIFFED_PAGES)
    .map(({ bytes }) => bytes)
    .join('');
}

async function linesOf(batches: AsyncIterable<Page[]>, largest: number): Promise<string[] | undefined> {
  let text = '';
  for await (const pages of batches) {
    text += pages.map(({ bytes }) => bytes).join('');
    if (text.length > largest) return undefined;
  }
  return text.split('\n');
}

/** An audit log is mostly reads, and may be far larger than memory. */
async function auditEvents(batches: AsyncIterable<Page[]>, trouble: Trouble, name: string): Promise<Found[]> {
  const found: Found[] = [];
  for await (const pages of batches)
    for (const { line, bytes } of pages.filter((page) => CHANGING.test(page.bytes)))
      bytes.split('\n').forEach((text, index) => {
        if (!CHANGING.test(text) || text.includes('"resource":"leases"')) return;
        const objects = objectsIn(parseJson(decodeBytes(text)));
        if (!objects) trouble.note(name, 'some of its lines are cut short');
        found.push(...(objects ?? []).map((object) => ({ object, line: line + index })));
      });
  return found;
}

/** In a list, an object is found again by the line of its name. */
function placed(objects: readonly ApiObject[], lines: readonly string[], from: number, to: number): Found[] {
  let at = from;
  return objects.map((object) => {
    const name = object.kind === 'Pod' && objects.length > 1 ? object.metadata?.name : undefined;
    while (name && at < to - 1 && !lines[at]?.includes(name)) at++;
    return { object, line: at + 1 };
  });
}

function objectStore(found: readonly Found[], name: string, trouble: Trouble): Store {
  const items = found.map(({ line, object }, index) => {
    const text = JSON.stringify(object);
    const isAlone = found[index - 1]?.line !== line && found[index + 1]?.line !== line;
    const location = `${name}, line ${line}${isAlone ? '' : `, item ${index + 1}`}`;
    // Logs give a host's name without its domain.
    const host = object.kind === 'Pod' ? nodeOf(object)?.replace(/\.[a-z].*/, '') : undefined;
    const record: LogRecord = { source: 'log', location, text, order: line, host };
    return {
      record,
      times: [...text.matchAll(/"(20\d\d-[^"]{15,30})"/g)].flatMap(([, time]) => timeOf(time) ?? []),
    };
  });
  return {
    async *read(query) {
      yield await Promise.resolve(items.filter((item) => isWanted(item, query)).map(({ record }) => record));
    },
    coverage: () =>
      Promise.resolve({
        source: 'log',
        ...trouble.summary(''),
        spans: [],
        gaps: [],
        formatsTried: FORMATS_TRIED,
      }),
  };
}

function isWanted({ record, times }: { record: LogRecord; times: number[] }, query: Query): boolean {
  if (query.kind === 'name') return record.text.includes(query.name);
  if (query.kind !== 'window' && query.kind !== 'deaths') return false;
  const range = widen(query.range, DELAYS.teardown);
  return times.length === 0 || times.some((time) => overlaps(instant(time), range));
}
