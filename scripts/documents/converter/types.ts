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
  /** `pdf-pages` only counts them, which stays quick for a long manual. */
  kind: 'docx' | 'email' | 'pdf' | 'pdf-pages';
  bytes: Uint8Array;
}
