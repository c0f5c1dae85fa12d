// Ed25519 signatures, which anyone can check with the public keys in generated-agents/trusted-keys.
import type { KeyObject } from 'node:crypto';
import { join } from 'node:path';
import { readText } from './files.ts';
import { crypto } from './lazy.ts';
import { AGENTS_FOLDER, stateFolder } from './paths.ts';
import { readOrCreateSecret } from './seal.ts';

export const TRUSTED_KEYS = 'trusted-keys';

const KEY_LINE = /^\s*ed25519\s+([\w-]{43})(?:\s|$)/;

export const trustedKeysPath = (workspace: string): string => join(workspace, AGENTS_FOLDER, TRUSTED_KEYS);
export const signingKeyPath = (): string => join(stateFolder(), 'signing-key');

/** A line that does not start with a key trusts nobody, and what follows a key is a comment. */
export function parseKeys(text: string): Set<string> {
  const keys = text.split('\n').flatMap((line) => KEY_LINE.exec(line)?.[1] ?? []);
  return new Set(keys.map((key) => `ed25519 ${key}`));
}

export function readTrustedKeys(workspace: string): Set<string> {
  return parseKeys(readText(trustedKeysPath(workspace)) ?? '');
}

/** The same text for the same value, in whatever order its keys come. */
export function toCanonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner) =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

function openSigningKey(): KeyObject {
  const generate = (): string | Buffer =>
    crypto().generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  return crypto().createPrivateKey(readOrCreateSecret(signingKeyPath(), generate));
}

export interface Signature {
  /** A line of trusted-keys. */
  signer: string;
  signature: string;
}

/** Signs with this machine's key, which its first use creates. */
export function sign<T extends object>(content: T): T & Signature {
  const key = openSigningKey();
  const signed = { ...content, signer: `ed25519 ${crypto().createPublicKey(key).export({ format: 'jwk' }).x}` };
  const signature = crypto().sign(null, Buffer.from(toCanonicalJson(signed)), key);
  return { ...signed, signature: signature.toString('base64url') };
}

export function hasValidSignature({ signature, ...signed }: Signature): boolean {
  const x = KEY_LINE.exec(signed.signer)?.[1];
  if (!x) return false;
  const key = crypto().createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return crypto().verify(null, Buffer.from(toCanonicalJson(signed)), key, Buffer.from(signature, 'base64url'));
}
