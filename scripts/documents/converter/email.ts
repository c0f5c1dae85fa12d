import PostalMime, { type Address, type Attachment } from 'postal-mime';
import { classifyFile } from '../kinds.ts';
import { decodeText } from '../text.ts';
import { htmlToText } from './html.ts';
import type { Conversion, ConversionRequest } from './types.ts';

type Convert = (request: ConversionRequest) => Promise<Conversion>;

function showAddress({ name, address, group }: Address): string {
  if (group) return `${name}: ${group.map(showAddress).join(', ')}`;
  return name && address ? `${name} <${address}>` : name || (address ?? '');
}

async function readAttachment({ filename, mimeType, content }: Attachment, convert: Convert): Promise<Conversion> {
  const bytes = Buffer.from(content as ArrayBuffer);
  const kind = mimeType === 'message/rfc822' ? 'email' : classifyFile(filename ?? '', bytes);
  if (kind === 'image' || kind === 'unreadable') return {};
  return kind === 'text' || kind === 'markdown' ? { text: decodeText(bytes) } : convert({ kind, bytes });
}

/** The message as a mail program shows it, then the text of each attachment. */
export async function convertEmail(bytes: Uint8Array, convert: Convert): Promise<Conversion> {
  const mail = await PostalMime.parse(bytes);
  const list = (addresses: Address[] = []): string => addresses.map(showAddress).join(', ');
  const headers = Object.entries({
    From: mail.from && showAddress(mail.from),
    'Reply-To': list(mail.replyTo),
    To: list(mail.to),
    Cc: list(mail.cc),
    // As it was written: in UTC it may be another day.
    Date: mail.headers.find(({ key }) => key === 'date')?.value,
    Subject: mail.subject,
  }).flatMap(([key, value]) => (value ? [`${key}: ${value}`] : []));
  const sections = [headers.join('\n'), mail.text?.trim() || htmlToText(mail.html ?? '')];
  let omitted = 0;
  for (const attachment of mail.attachments) {
    const read = await readAttachment(attachment, convert);
    omitted += read.text ? (read.omitted ?? 0) : 1;
    const title = `--- Attachment: ${attachment.filename ?? attachment.mimeType} ---`;
    sections.push(`${title}\n${read.text?.trim() || '[It has no text that could be shown.]'}`);
  }
  return { text: `${sections.join('\n\n').replace(/\r\n?/g, '\n').trim()}\n`, omitted };
}
