import { extractText, getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import type { Conversion } from './types.ts';

async function convertPdf(bytes: Uint8Array, readsText: boolean): Promise<Conversion> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    if (!readsText) return { pages: pdf.numPages };
    const { text, totalPages } = await extractText(pdf);
    return { text: text.join('\n\n').trim(), pages: totalPages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function loadPdfConverter(readsText: boolean): Promise<(bytes: Uint8Array) => Promise<Conversion>> {
  await getResolvedPDFJS();
  return (bytes) => convertPdf(bytes, readsText);
}
