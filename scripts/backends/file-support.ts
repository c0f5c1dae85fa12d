// Which files each CLI's usual reading tool puts before the model, as measured on the versions in versions.ts.
import type { FileFacts } from '../documents/read.ts';
import type { Host } from '../workspace/hosts.ts';
import { findProgram } from './process.ts';

const MB = 1024 * 1024;

interface FileSupport {
  /** The largest file of each kind, in bytes: 0 for none. DOCX and e-mail reach every host as text. */
  image: number;
  pdf: number;
  text: number;
  /** A longer PDF is read a few pages at a time, which needs Poppler. */
  pagesAtOnce?: number;
}

/** Claude Code and Codex scale a large image down. Cursor could not be measured. */
export const FILE_SUPPORT: Record<Host, FileSupport | undefined> = {
  claude: { image: Infinity, pdf: 20 * MB, text: Infinity, pagesAtOnce: 10 },
  codex: { image: Infinity, pdf: 0, text: Infinity },
  gemini: { image: 20 * MB, pdf: 20 * MB, text: 20 * MB },
  cursor: undefined,
};

export type FileGap =
  | { code: 'unsupported' }
  | { code: 'too-large'; megabytes: number }
  | { code: 'needs-poppler'; pages: number }
  | { code: 'unmeasured' };

/** Why a readable file may not reach the model on this host. */
export function findFileGap(host: Host, { kind, size, pages = 0 }: FileFacts): FileGap | undefined {
  const support = FILE_SUPPORT[host];
  const form = kind === 'image' || kind === 'pdf' ? kind : 'text';
  if (!support) return form === 'text' ? undefined : { code: 'unmeasured' };
  if (support[form] === 0) return { code: 'unsupported' };
  // The size of a DOCX or an e-mail is mostly that of its pictures, which the host never gets.
  if (size > support[form] && kind !== 'docx' && kind !== 'email')
    return { code: 'too-large', megabytes: support[form] / MB };
  const { pagesAtOnce = Infinity } = support;
  return pages > pagesAtOnce && !findProgram('pdftoppm') ? { code: 'needs-poppler', pages: pagesAtOnce } : undefined;
}
