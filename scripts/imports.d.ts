// The files that the build bundles as data. See the loaders in boot/program.ts.

declare module '*?raw' {
  const text: string;
  export default text;
}

declare module '*.wasm' {
  /** Relative to the bundle. */
  const path: string;
  export default path;
}

declare module '*.woff2' {
  const path: string;
  export default path;
}
