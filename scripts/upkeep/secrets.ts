/** Obvious secrets only. What a pattern's first group holds is kept, and the rest is masked. */
const SECRETS: [kind: string, pattern: RegExp][] = [
  ['private-key', /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g],
  ['api-key', /()\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16})/g],
  [
    'token',
    /()\b(?:(?:gh[pousr]|github_pat|npm|hf)_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+)/g,
  ],
  ['token', /\b((?:Bearer|Authorization: *Basic) +)(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{12,}/gi],
  ['password', /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g],
  [
    'secret',
    /((?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']? ?[:=] ?["'])(?!\[masked)[^"'\n]{4,}/gi,
  ],
  [
    'secret',
    /((?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)(?:=|: (?=\S{0,200}\d)))(?!\[masked|[$<{])[^\s"'&;,]{6,}/gi,
  ],
];

export interface Mask {
  kind: string;
  /** Enough to recognise it by. */
  start: string;
}

export function maskSecrets(text: string): { text: string; masks: Mask[] } {
  const masks: Mask[] = [];
  const masked = SECRETS.reduce(
    (rest, [kind, pattern]) =>
      rest.replace(pattern, (whole, kept: string) => {
        masks.push({ kind, start: `${kept || whole.slice(0, 4)}…` });
        return `${kept}[masked ${kind}]`;
      }),
    text,
  );
  return { text: masked, masks };
}
