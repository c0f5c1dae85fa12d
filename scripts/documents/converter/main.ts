// The thread that opens DOCX, PDF and e-mail. It is bundled apart, so that no other command pays to load it.
import { type MessagePort, workerData } from 'node:worker_threads';
import { DAMAGED, ENCRYPTED } from '../kinds.ts';
import type { Conversion, ConversionRequest } from './types.ts';

const LOADERS = {
  pdf: async () => (await import('./pdf.ts')).loadPdfConverter(true),
  'pdf-pages': async () => (await import('./pdf.ts')).loadPdfConverter(false),
  docx: async () => (await import('./docx.ts')).convertDocx,
  email: async () => (await import('./email.ts')).convertEmail,
};

/** A library that fails to load is our fault, so only what follows is blamed on the file. */
async function convert({ kind, bytes }: ConversionRequest): Promise<Conversion> {
  const open = await LOADERS[kind]();
  return open(bytes, convert).catch((error) => ({
    problem: error?.name === 'PasswordException' ? ENCRYPTED : DAMAGED,
  }));
}

const { port, done } = workerData as { port: MessagePort; done: Int32Array };

// On a damaged file, PDF.js also rejects promises that nobody waits for, which would end the thread.
process.on('unhandledRejection', () => undefined);

port.on('message', async (request: ConversionRequest) => {
  port.postMessage(await convert(request).catch((error) => new Error(String(error))));
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});
