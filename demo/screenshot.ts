// Renews docs/report.png: npx tsx demo/screenshot.ts. Given a folder, it puts every kind of report there instead.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createServer } from 'vite';
import { launchBrowser } from '../tests/support/browser.ts';
import { ROOT } from '../tests/support/pack.ts';

const VIEWS = {
  light: { viewport: { width: 1000, height: 980 } },
  dark: { viewport: { width: 1000, height: 980 }, colorScheme: 'dark' },
  phone: { viewport: { width: 390, height: 800 } },
};

const [folder] = process.argv.slice(2);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agentspawn-screenshot-')));
// The report imports its style sheet as text, which Vite can load and Node cannot.
const vite = await createServer({ root: ROOT, server: { middlewareMode: true, ws: false, watch: null }, optimizeDeps: { noDiscovery: true } });
const browser = await launchBrowser();
try {
  const { createLab } = await vite.ssrLoadModule('/tests/support/lab.ts');
  const { PAGES } = await vite.ssrLoadModule('/tests/support/pages.ts');
  for (const name of folder ? Object.keys(PAGES) : ['exam']) {
    const root = join(scratch, name);
    Object.assign(process.env, { HOME: join(root, 'home'), XDG_STATE_HOME: join(root, 'state'), CLAUDE_CONFIG_DIR: join(root, 'home/.claude') });
    const { html } = await PAGES[name]((options) => createLab(root, options));
    for (const view of folder ? Object.keys(VIEWS) : ['light']) {
      const page = await browser.newPage(VIEWS[view]);
      await page.setContent(html);
      const path = folder ? resolve(folder, `${name}-${view}.png`) : join(ROOT, 'docs/report.png');
      await page.screenshot({ path, fullPage: Boolean(folder) });
      await page.close();
    }
  }
} finally {
  await Promise.all([browser.close(), vite.close()]);
  rmSync(scratch, { recursive: true, force: true });
}
