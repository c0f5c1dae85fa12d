// Renews docs/report.png: npx tsx demo/screenshot.ts. Given a folder, it puts every kind of report there instead.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { launchBrowser } from '../tests/support/browser.ts';
import { createLab } from '../tests/support/lab.ts';
import { ROOT } from '../tests/support/pack.ts';
import { createPages } from '../tests/support/pages.ts';
import { renderTicketRouter } from './ticket-router.ts';

const VIEWS = {
  light: { viewport: { width: 1000, height: 1045 } },
  dark: { viewport: { width: 1000, height: 980 }, colorScheme: 'dark' },
  phone: { viewport: { width: 390, height: 800 } },
};

const [folder] = process.argv.slice(2);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agentspawn-screenshot-')));
// The report imports its style sheet as text, so it has to be bundled, as it is in the program.
const outfile = join(scratch, 'page.cjs');
buildSync({
  entryPoints: [join(ROOT, 'scripts/report/page.ts')],
  outfile,
  bundle: true,
  platform: 'node',
  loader: { '.css': 'text' },
});
const views = await import(outfile);
const PAGES = createPages(views);
const EXAMPLE = 'ticket-router';
const browser = await launchBrowser();
try {
  for (const name of [EXAMPLE, ...(folder ? Object.keys(PAGES) : [])]) {
    const root = join(scratch, name);
    Object.assign(process.env, {
      HOME: join(root, 'home'),
      XDG_STATE_HOME: join(root, 'state'),
      CLAUDE_CONFIG_DIR: join(root, 'home/.claude'),
    });
    const { html } =
      name === EXAMPLE
        ? await renderTicketRouter(root, views.renderPage)
        : await PAGES[name]((options) => createLab(root, options));
    for (const view of folder ? Object.keys(VIEWS) : ['light']) {
      const page = await browser.newPage(VIEWS[view]);
      await page.setContent(html);
      const path = folder ? resolve(folder, `${name}-${view}.png`) : join(ROOT, 'docs/report.png');
      await page.screenshot({ path, fullPage: Boolean(folder) });
      await page.close();
    }
  }
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true, force: true });
}
