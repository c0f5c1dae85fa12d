import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import cyrillic from '@fontsource/inter/files/inter-cyrillic-700-normal.woff2';
import greek from '@fontsource/inter/files/inter-greek-700-normal.woff2';
import latin from '@fontsource/inter/files/inter-latin-700-normal.woff2';
import latinExtended from '@fontsource/inter/files/inter-latin-ext-700-normal.woff2';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import renderer from '@resvg/resvg-wasm/index_bg.wasm';
import { escapeUTF8 } from 'entities/escape';

/** Gives a square PNG with this many pixels to a side. */
export type Icon = (side: number) => Buffer;

const asset = (path: string): Buffer => readFileSync(join(__dirname, path));

const FONT = { fontBuffers: [latin, latinExtended, greek, cyrillic].map(asset), defaultFontFamily: 'Inter' };

/** Apple's grid: a rounded tile of 824 on a canvas of 1024. */
const TILE = 'x="100" y="100" width="824" height="824" rx="185"';
const TEXT = { size: 440, widest: 600, capHeight: 0.727 };

const svg = (content: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1024 1024">${content}</svg>`;

function lettering(text: string, size: number): string {
  const baseline = 512 + (size * TEXT.capHeight) / 2;
  return `<text x="512" y="${baseline}" font-size="${size}" text-anchor="middle" fill="#fff">${escapeUTF8(text)}</text>`;
}

export async function drawIcon(text: string, colour: string): Promise<Icon> {
  await initWasm(asset(renderer));
  const width = new Resvg(svg(lettering(text, TEXT.size)), { font: FONT }).getBBox()?.width ?? 0;
  const picture = svg(
    `<rect ${TILE} fill="${colour}"/>${lettering(text, TEXT.size * Math.min(1, TEXT.widest / width))}`,
  );
  return (side) =>
    Buffer.from(new Resvg(picture, { font: FONT, fitTo: { mode: 'width', value: side } }).render().asPng());
}
