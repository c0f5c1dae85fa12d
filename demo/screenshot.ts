// Renews docs/report.png. Usage: npx tsx demo/screenshot.ts <the report that npm run demo keeps>
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../tests/support/browser.ts';
import { ROOT } from '../tests/support/pack.ts';

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1000, height: 1055 } });
await page.goto(pathToFileURL(process.argv[2]).href);
await page.screenshot({ path: join(ROOT, 'docs/report.png') });
await browser.close();
