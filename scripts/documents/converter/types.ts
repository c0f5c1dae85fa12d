export interface Conversion {
  /** Absent when the file cannot be opened. Empty for a scan. */
  text?: string;
  problem?: string;
  /** Only for a PDF. */
  pages?: number;
  /** How many pictures or attachments the text leaves out. */
  omitted?: number;
}

export interface ConversionRequest {
  kind: 'docx' | 'email' | 'pdf';
  bytes: Uint8Array;
}
