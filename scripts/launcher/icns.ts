import type { Icon } from './icon.ts';

/** Apple's element types that hold a PNG, with the side of each. `ic10` to `ic14` are for Retina screens. */
const SIDES = { ic11: 32, ic12: 64, ic07: 128, ic08: 256, ic13: 256, ic09: 512, ic14: 512, ic10: 1024 };

/** A type, a length that counts this header too, and the data. The file as a whole is one as well. */
function element(type: string, data: Buffer): Buffer {
  const header = Buffer.alloc(8);
  header.write(type);
  header.writeUInt32BE(header.length + data.length, 4);
  return Buffer.concat([header, data]);
}

export function toIcns(icon: Icon): Buffer {
  return element('icns', Buffer.concat(Object.entries(SIDES).map(([type, side]) => element(type, icon(side)))));
}
