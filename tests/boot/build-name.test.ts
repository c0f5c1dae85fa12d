import { mkdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findBuildName } from '../../scripts/boot/build-name.ts';
import { readText } from '../../scripts/workspace/files.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

test('the name is kept once the sources have settled, and an edit that hides its time still changes it', async () => {
  const { root } = openLab();
  const [folder, source] = [join(root, '.build'), put(join(root, 'scripts/a.ts'), 'One.')];
  put(join(root, 'package.json'), {});
  mkdirSync(folder);
  utimesSync(source, 1, 1);
  const { ctimeMs } = statSync(source);
  vi.spyOn(Date, 'now').mockReturnValue(ctimeMs);
  const first = findBuildName(root, folder);
  expect(readText(join(folder, 'name'))).toBeUndefined();

  vi.spyOn(Date, 'now').mockReturnValue(ctimeMs + 5000);
  expect([findBuildName(root, folder), findBuildName(root, folder)]).toEqual([first, first]);
  expect(readText(join(folder, 'name'))).toContain(first);

  await vi.waitFor(() => {
    utimesSync(put(source, 'Two.'), 1, 1);
    expect(statSync(source).ctimeMs).not.toBe(ctimeMs);
  });
  expect(findBuildName(root, folder)).not.toBe(first);
});
