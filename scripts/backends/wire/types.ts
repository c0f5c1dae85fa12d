// The model's side of each CLI's API. The self-test speaks it on loopback, and so do the project's tests.
import type { IncomingHttpHeaders } from 'node:http';

/** What the model does in answer to one request. */
export interface ModelStep {
  /** One text, or a list of blocks. */
  text?: string | string[];
  tool?: string;
  /** The group that holds the tool, on OpenAI's API. */
  namespace?: string;
  /** On OpenAI's API, a string is the free text of a script or a patch. */
  input?: unknown;
  /** It stops at the limit of output tokens. */
  truncated?: boolean;
  /** The provider's safety filter stops it. */
  filtered?: boolean;
  outputTokens?: number;
}

/** A CLI's request, in words common to all the APIs. */
export interface ModelRequest {
  api: string;
  model?: string;
  system: string;
  tools: string[];
  /** Of the structured answer that it asks for. */
  schema?: unknown;
  inSubagent?: boolean;
  messages: { role: string; text: string }[];
  /** What each tool call so far gave back. */
  results: string[];
}

export interface WireFormat<Body> {
  matches(path: string): boolean;
  read(body: Body, headers: IncomingHttpHeaders, url: string): ModelRequest;
  /** The body of an HTTP error. */
  error(error: { status: number; message: string }): object;
  /** The server-sent events of one answer. */
  events(step: ModelStep, id: string, body: Body): Record<string, unknown>[];
}
