import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import mammoth from 'mammoth';
import { htmlToText } from './html.ts';
import type { Conversion } from './types.ts';

interface WordElement {
  type: string;
  children?: WordElement[];
  colSpan?: number;
  rowSpan?: number;
}

const MAX_XML_BYTES = 50 * 1024 * 1024;

/** Repeats a merged cell in each place that it covers, so that no value slides under another heading. */
function unmergeCells(element: WordElement): WordElement {
  const children = element.children?.map(unmergeCells);
  if (element.type !== 'table' || !children) return { ...element, children };
  const grid: WordElement[][] = children.map(() => []);
  children.forEach((row, top) => {
    let left = 0;
    for (const { colSpan = 1, rowSpan = 1, ...cell } of row.children ?? []) {
      while (grid[top]?.[left]) left++;
      for (const line of grid.slice(top, top + rowSpan))
        for (let at = left; at < left + colSpan; at++) line[at] = { ...cell, colSpan: 1, rowSpan: 1 };
    }
  });
  return { ...element, children: children.map((row, at) => ({ ...row, children: grid[at]?.filter(Boolean) })) };
}

async function readBody(bytes: Uint8Array): Promise<string> {
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const options = { convertImage, transformDocument: unmergeCells, includeEmbeddedStyleMap: false };
  return (await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, options)).value;
}

/** mammoth skips headers and footers, where a letter names its sender. So each is given to it as a document's body. */
async function readMargins(parts: Record<string, Uint8Array>, margin: 'header' | 'footer'): Promise<string> {
  const pages = new Set<string>();
  for (const [path, xml] of Object.entries(parts).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const [, name] = new RegExp(`^word/(${margin}\\d*\\.xml)$`).exec(path) ?? [];
    if (!name) continue;
    const body = strFromU8(xml)
      .replace(/<w:(?:hdr|ftr)\b([^>]*)>/, '<w:document$1><w:body>')
      .replace(/<\/w:(?:hdr|ftr)>/, '</w:body></w:document>');
    if (!body.includes('</w:body>')) continue;
    const links = parts[`word/_rels/${name}.rels`];
    const document = { 'word/document.xml': strToU8(body), ...(links && { 'word/_rels/document.xml.rels': links }) };
    pages.add(await readBody(zipSync(document, { level: 0 })));
  }
  return [...pages].join('');
}

export async function convertDocx(bytes: Uint8Array): Promise<Conversion> {
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (/\.(xml|rels)$/.test(name)) size += originalSize;
      return size <= MAX_XML_BYTES && /(header|footer)\d*\.xml/.test(name);
    },
  });
  if (size > MAX_XML_BYTES) return { problem: 'The document is too long to read. Split it.' };
  const html = (await readMargins(parts, 'header')) + (await readBody(bytes)) + (await readMargins(parts, 'footer'));
  const omitted = html.match(/<img /g)?.length ?? 0;
  if (omitted > 0 && !/\S/.test(html.replace(/<[^>]*>/g, '')))
    return { problem: 'The document holds only pictures. Save it as PDF.' };
  return { text: `${htmlToText(html).trim()}\n`, omitted };
}
