export { buildProgram as setup } from './pack.ts';
