export { renderComparisonPage } from './html/comparison-page.ts';
export { renderTuningPage } from './html/tuning-page.ts';
export { renderPage } from './html/validation-page.ts';
