// Built-ins that most runs of a hook do not need. Loading crypto alone costs an eighth of Node's own start-up.

export const asyncHooks = (): typeof import('node:async_hooks') => require('node:async_hooks');
export const crypto = (): typeof import('node:crypto') => require('node:crypto');
export const childProcess = (): typeof import('node:child_process') => require('node:child_process');
export const os = (): typeof import('node:os') => require('node:os');
export const zlib = (): typeof import('node:zlib') => require('node:zlib');
