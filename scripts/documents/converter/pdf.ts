import { extractText, getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import type { Conversion } from './types.ts';

async function convertPdf(bytes: Uint8Array): Promise<Conversion> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text, totalPages } = await extractText(pdf);
    return { text: text.join('\n\n').trim(), pages: totalPages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function loadPdfConverter(): Promise<typeof convertPdf> {
  await getResolvedPDFJS();
  return convertPdf;
}
