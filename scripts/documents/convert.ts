// The libraries are asynchronous, and lint and rendering are not. So they run in a thread, and the caller waits for it.
import { join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { bundleConverter, CONVERTER_FILE } from '../boot/converter.ts';
import { readText } from '../workspace/files.ts';
import { PACK } from '../workspace/paths.ts';
import type { Conversion, ConversionRequest } from './converter/types.ts';

const TIMEOUT_MS = 120_000;

interface Converter {
  worker: Worker;
  port: MessagePort;
  done: Int32Array;
}

let converter: Converter | undefined;
const conversions = new WeakMap<Buffer, Partial<Record<ConversionRequest['kind'], Conversion>>>();

function startConverter(): Converter {
  // Code that runs from its sources, as tests do, has no build beside it.
  const code = readText(join(__dirname, CONVERTER_FILE)) ?? bundleConverter(PACK);
  const { port1: port, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { port: port2, done };
  const worker = new Worker(code, { eval: true, execArgv: [], workerData, transferList: [port2] });
  // A thread that dies gives no answer, and `ask` reports that.
  worker.on('error', () => undefined).unref();
  return { worker, port, done };
}

function ask(request: ConversionRequest): Conversion {
  converter ??= startConverter();
  const { worker, port, done } = converter;
  Atomics.store(done, 0, 0);
  port.postMessage(request);
  Atomics.wait(done, 0, 0, TIMEOUT_MS);
  const answer = receiveMessageOnPort(port);
  if (answer?.message instanceof Error) throw answer.message;
  if (answer) return answer.message;
  void worker.terminate();
  converter = undefined;
  return { problem: 'The file could not be opened within two minutes. Split it, or save a new copy of it.' };
}

export function convertDocument(kind: ConversionRequest['kind'], bytes: Buffer): Conversion {
  const known = conversions.get(bytes);
  const conversion = known?.[kind] ?? ask({ kind, bytes });
  conversions.set(bytes, { ...known, [kind]: conversion });
  return conversion;
}
