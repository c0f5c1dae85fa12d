// @generated from scripts/public by `npm run compile`. Do not edit.
export * from './grading.js';
export * from './results.js';
export * from './workspace.js';
export declare const openWorkspace: import('./workspace.js').OpenWorkspace;
// For a project that has neither Node's types nor the DOM's.
declare global {
  interface AbortSignal {}
}
