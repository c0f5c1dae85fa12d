import { hash } from '../workspace/hash.ts';

/** What the icon's font can draw. */
const DRAWABLE = /^[!-~À-žΆ-ώЀ-џҐґ]{1,4}$/u;

/** WCAG's level AA asks for 4.5. */
const LEAST_CONTRAST = 5;

export function isDrawable(text: string): boolean {
  return DRAWABLE.test(text);
}

/** Of the first two words, where a capital also starts one. A name in another script gets a shell prompt. */
export function pickInitials(name: string): string {
  const words =
    name
      .normalize()
      .replace(/['’]/g, '')
      .match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{L}\p{N}]+/gu) ?? [];
  const initials = words
    .slice(0, 2)
    .map(([first = '']) => first.toUpperCase())
    .join('');
  return [initials, initials.normalize('NFD').replace(/\p{M}/gu, '')].find(isDrawable) ?? '>_';
}

function fromHsl(hue: number, saturation: number, lightness: number): number[] {
  return [0, 8, 4].map((offset) => {
    const sector = (offset + hue / 30) % 12;
    const swing = saturation * Math.min(lightness, 1 - lightness);
    return lightness - swing * Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
  });
}

function contrastWithWhite(channels: number[]): number {
  const [red = 0, green = 0, blue = 0] = channels.map((value) =>
    value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4,
  );
  return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
}

/** The name picks the hue, which is then darkened until white letters stand out on it. */
export function pickColour(name: string): string {
  const hue = Number.parseInt(hash(name.normalize()).slice(0, 8), 16) % 360;
  let lightness = 0.52;
  while (contrastWithWhite(fromHsl(hue, 0.68, lightness)) < LEAST_CONTRAST) lightness -= 0.01;
  return `rgb(${fromHsl(hue, 0.68, lightness).map((value) => Math.round(value * 255))})`;
}
