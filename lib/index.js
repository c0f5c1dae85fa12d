// @generated from scripts/boot/library.ts by `npm run compile`. Do not edit.
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// scripts/boot/library.ts
var library_exports = {};
__export(library_exports, {
  openWorkspace: () => openWorkspace
});
module.exports = __toCommonJS(library_exports);
var import_node_fs9 = require("node:fs");
var import_node_path12 = require("node:path");

// scripts/workspace/failure.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");

// scripts/workspace/lazy.ts
var asyncHooks = () => require("node:async_hooks");
var crypto = () => require("node:crypto");
var childProcess = () => require("node:child_process");
var os = () => require("node:os");

// scripts/workspace/invocation.ts
var calls;
function invokeAs(invocation, work) {
  calls ??= new (asyncHooks()).AsyncLocalStorage();
  return calls.run(invocation, work);
}
function currentFolder() {
  return calls?.getStore()?.folder ?? process.cwd();
}
function currentCommand() {
  return calls?.getStore()?.command ?? process.argv[2];
}
function announceWait(line) {
  const call = calls?.getStore();
  if (call) call.onWait(line);
  else process.stderr.write(`${line}
`);
}

// scripts/workspace/failure.ts
var Failure = class extends Error {
  constructor(kind, message, details = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
  kind;
  details;
};
function errorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}
function errorCode(error) {
  return error.code;
}
var FULL = "Free some space there, and run the command again.";
var DENIED = "Change its owner or permissions, and run the command again.";
var DISK_FAULTS = {
  ENOSPC: (_, folder) => `the disk that holds ${folder} is full. ${FULL}`,
  EDQUOT: (_, folder) => `your disk quota for ${folder} is used up. ${FULL}`,
  EROFS: (_, folder) => `${folder} is read-only. Make it writable, or work in a folder that is.`,
  EACCES: (path, folder) => `you have no permission for ${(0, import_node_fs.existsSync)(path) ? path : folder}. ${DENIED}`
};
function findExistingParent(path) {
  const parent = (0, import_node_path.dirname)(path);
  return parent === path || (0, import_node_fs.existsSync)(parent) ? parent : findExistingParent(parent);
}
function findWriteObstacle(folder) {
  try {
    (0, import_node_fs.accessSync)(folder, import_node_fs.constants.W_OK);
    return void 0;
  } catch (error) {
    return errorCode(error);
  }
}
function explainError(error) {
  const { code, syscall, path, dest = path } = Object(error);
  const folder = dest ? findExistingParent(dest) : `${currentFolder()} or the temporary folder`;
  const cause = code === "ENOENT" && syscall === "mkdir" ? findWriteObstacle(folder) : code;
  return DISK_FAULTS[cause ?? ""]?.(dest ?? folder, folder) ?? errorMessage(error);
}

// scripts/workspace/options.ts
var import_node_util = require("node:util");

// scripts/workspace/text.ts
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
}

// scripts/workspace/options.ts
function showValue(value) {
  return clip((0, import_node_util.inspect)(value, { breakLength: Infinity }), 80);
}
function refuseValue(what, value, wanted2) {
  throw new Failure("usage", `${what} cannot be ${showValue(value)}. Give ${wanted2}.`);
}
function requireText(what, value) {
  if (typeof value !== "string") refuseValue(what, value, "a string");
}

// scripts/boot/load.ts
var import_node_fs3 = require("node:fs");
var import_node_module = require("node:module");
var import_node_path3 = require("node:path");
var import_node_vm = require("node:vm");

// scripts/workspace/files.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");
var LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|\._.*|\..*\.sw[a-p]|.*~)$/;
var CR = 13;
var LF = 10;
var BLOCK_BYTES = 64 * 1024;
function isLitter(name) {
  return LITTER.test(name);
}
function ifPresent(read) {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return void 0;
    throw error;
  }
}
function unifyLineEnds(bytes) {
  const unified = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte !== CR || bytes[at + 1] !== LF) unified[length++] = byte === CR ? LF : byte;
  }
  return unified.subarray(0, length);
}
function toText(bytes) {
  return (bytes.includes(CR) ? unifyLineEnds(bytes) : bytes).toString().replace(/^\uFEFF/, "");
}
function readText(file) {
  return ifPresent(() => toText((0, import_node_fs2.readFileSync)(file)));
}
var block;
function* readBlocks(file) {
  block ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
  const descriptor = (0, import_node_fs2.openSync)(file, "r");
  try {
    for (let length = (0, import_node_fs2.readSync)(descriptor, block); length > 0; length = (0, import_node_fs2.readSync)(descriptor, block))
      yield block.subarray(0, length);
  } finally {
    (0, import_node_fs2.closeSync)(descriptor);
  }
}
function writeInPlace(file, content, mode = 420) {
  try {
    (0, import_node_fs2.writeFileSync)(file, content, { mode });
  } catch (error) {
    throw Object.assign(error, { path: file });
  }
}
function writeAtomic(file, content, mode = 420) {
  (0, import_node_fs2.mkdirSync)((0, import_node_path2.dirname)(file), { recursive: true });
  const draft = `${file}.${process.pid}~`;
  try {
    writeInPlace(draft, content, mode);
    (0, import_node_fs2.renameSync)(draft, file);
  } catch (error) {
    (0, import_node_fs2.rmSync)(draft, { force: true });
    throw error;
  }
}
function listEntries(dir) {
  const entries = ifPresent(() => (0, import_node_fs2.readdirSync)(dir, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !isLitter(entry.name)).sort((a, b) => a.name < b.name ? -1 : 1);
}
function listFiles(root2, under = "") {
  return listEntries((0, import_node_path2.join)(root2, under)).flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return listFiles(root2, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}

// scripts/boot/load.ts
function requireBuiltIn(id) {
  if ((0, import_node_module.isBuiltin)(id)) return require(id);
  throw new Error(`${id} is not bundled.`);
}
function compile(file, cachedData) {
  return new import_node_vm.Script((0, import_node_fs3.readFileSync)(file, "latin1"), { filename: file, cachedData });
}
function evaluate(script, root2, file) {
  const bundle2 = { exports: {} };
  script.runInThisContext()(requireBuiltIn, bundle2, (0, import_node_path3.dirname)(file), root2);
  return bundle2.exports;
}
async function loadLibrary(root2, file) {
  return (await evaluate(compile(file), root2, file).loadIndex()).openWorkspace;
}

// scripts/boot/program.ts
var import_node_fs8 = require("node:fs");
var import_node_path11 = require("node:path");

// scripts/workspace/hash.ts
function hash(content) {
  return crypto().hash?.("sha256", content) ?? hashBlocks([content]);
}
function hashBlocks(blocks) {
  const digest = crypto().createHash("sha256");
  for (const block2 of blocks) digest.update(block2);
  return digest.digest("hex");
}
function hashFile(file) {
  return ifPresent(() => hashBlocks(readBlocks(file)));
}
var SETTLED_MS = 2e3;
function isSettled({ ctimeMs }, now = Date.now()) {
  return now - ctimeMs > SETTLED_MS;
}

// scripts/workspace/lock.ts
var import_node_fs4 = require("node:fs");
var import_node_path5 = require("node:path");
var import_promises = require("node:timers/promises");

// scripts/workspace/shape.ts
var isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
var mismatch = (expected, found) => ({ path: [], expected, found });
function leaf(expected, accepts) {
  return { check: (value) => accepts(value) ? void 0 : mismatch(expected, value) };
}
var string = leaf("text", (value) => typeof value === "string");
var number = leaf("a number", (value) => typeof value === "number");
var boolean = leaf("true or false", (value) => typeof value === "boolean");
var unknown = leaf("anything", () => true);
function optional(shape) {
  return { check: (value) => value === void 0 ? void 0 : shape.check(value) };
}
function object(fields) {
  const named = Object.keys(fields).map((key) => ({ key, shape: fields[key] }));
  return {
    check(value) {
      if (!isObject(value)) return mismatch("an object", value);
      for (const { key, shape } of named) {
        const inner = shape.check(value[key]);
        if (inner) return { ...inner, path: [key, ...inner.path] };
      }
      return void 0;
    }
  };
}
function fits(shape, value) {
  return shape.check(value) === void 0;
}

// scripts/workspace/holder.ts
var HOLDER = object({ pid: number, started: optional(string), command: optional(string) });
var CLOCK_SLACK_MS = 3e3;
function isAlive(pid) {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
function readProcessField(pid, field) {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, TZ: "UTC", LC_ALL: "C" };
  const { stdout } = childProcess().spawnSync("ps", ["-o", `${field}=`, "-p", String(pid)], { env, encoding: "utf8" });
  return stdout?.trim() || void 0;
}
function readStart(pid) {
  if (process.platform !== "linux") return readProcessField(pid, "lstart");
  try {
    const fields = readText(`/proc/${pid}/stat`)?.split(") ").at(-1)?.split(" ");
    if (fields?.[0] === "Z") return "ended";
    return fields && `${readText("/proc/sys/kernel/random/boot_id")?.trim()} ${fields[19]}`;
  } catch {
    return void 0;
  }
}
var self;
function identifySelf() {
  self ??= { pid: process.pid, started: readStart(process.pid) };
  return { ...self, command: /^[a-z]+$/.exec(currentCommand() ?? "")?.[0] };
}
function couldHaveWritten(pid, writtenAt) {
  const started = Date.parse(`${readProcessField(pid, "lstart")} UTC`);
  if (Number.isNaN(started)) return true;
  return started <= writtenAt + CLOCK_SLACK_MS && /node|agentspawn/.test(readProcessField(pid, "args") ?? "");
}
function isRunning({ pid, started }, writtenAt = Date.now()) {
  if (!isAlive(pid)) return false;
  return started === void 0 ? couldHaveWritten(pid, writtenAt) : (readStart(pid) ?? started) === started;
}

// scripts/workspace/paths.ts
var import_node_path4 = require("node:path");
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path4.resolve)(__dirname, "../..");
var home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
function foldersUpFrom(dir) {
  return (0, import_node_path4.dirname)(dir) === dir ? [dir] : [dir, ...foldersUpFrom((0, import_node_path4.dirname)(dir))];
}
function stateFolder() {
  return (0, import_node_path4.join)(process.env.XDG_STATE_HOME || (0, import_node_path4.join)(home(), ".local", "state"), "agentspawn");
}

// scripts/workspace/records.ts
function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : void 0;
  } catch {
    return void 0;
  }
}

// scripts/workspace/lock.ts
var POLL_MS = 50;
var POLLS_PER_CHECK = 10;
function claim(file) {
  if ((0, import_node_fs4.existsSync)(file)) return false;
  const draft = `${file}.${process.pid}`;
  (0, import_node_fs4.mkdirSync)((0, import_node_path5.dirname)(file), { recursive: true });
  try {
    writeInPlace(draft, JSON.stringify(identifySelf()));
    (0, import_node_fs4.linkSync)(draft, file);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  } finally {
    (0, import_node_fs4.rmSync)(draft, { force: true });
  }
}
function readHolder(file) {
  const text = readText(file);
  if (text === void 0) return void 0;
  const holder = parseObject(text);
  return fits(HOLDER, holder) ? holder : { pid: Number(text) };
}
function isAbandoned(file) {
  const holder = readHolder(file);
  const stats = ifPresent(() => (0, import_node_fs4.statSync)(file));
  return holder !== void 0 && stats !== void 0 && !isRunning(holder, stats.mtimeMs);
}
function clearIfAbandoned(file) {
  const guard = `${file}.clearing`;
  if (!isAbandoned(file)) return;
  if (!claim(guard)) {
    clearIfAbandoned(guard);
    return;
  }
  const holder = readText(file);
  if (isAbandoned(file) && readText(file) === holder) (0, import_node_fs4.rmSync)(file, { force: true });
  (0, import_node_fs4.rmSync)(guard);
}
function describeWait(file, { pid, command }) {
  return `Waiting for the lock ${file}, which process ${pid}${command ? ` (agentspawn ${command})` : ""} holds.`;
}
async function withLock(file, work, { onWait, signal } = {}) {
  let isTold = false;
  for (let polls = 0; !claim(file); polls++) {
    if (polls % POLLS_PER_CHECK === 0) clearIfAbandoned(file);
    const holder = polls > 0 && !isTold && readHolder(file);
    if (holder) {
      isTold = true;
      onWait?.();
      announceWait(describeWait(file, holder));
    }
    await (0, import_promises.setTimeout)(POLL_MS, void 0, { signal });
  }
  try {
    return await work();
  } finally {
    (0, import_node_fs4.rmSync)(file, { force: true });
  }
}

// scripts/boot/agent-programs.ts
var import_node_fs5 = require("node:fs");
var import_node_path7 = require("node:path");

// scripts/boot/esbuild.ts
var import_node_module2 = require("node:module");
var import_node_path6 = require("node:path");
function loadEsbuild(root2) {
  return (0, import_node_module2.createRequire)((0, import_node_path6.join)(root2, "package.json"))("esbuild");
}

// scripts/boot/agent-programs.ts
var PROGRAM_NAMES = ["guard", "finder", "lookup"];
function readLicence(folder) {
  const { name, version } = JSON.parse((0, import_node_fs5.readFileSync)((0, import_node_path7.join)(folder, "package.json"), "utf8"));
  const file = (0, import_node_fs5.readdirSync)(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to install with it.`);
  return `${name} ${version}

${(0, import_node_fs5.readFileSync)((0, import_node_path7.join)(folder, file), "utf8").trim()}`;
}
function bundleProgram(root2, name) {
  const { buildSync } = loadEsbuild(root2);
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: root2,
    entryPoints: [`scripts/${name}/main.ts`],
    bundle: true,
    // This also drops the comments that name each source's path.
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    // esbuild would read tsconfig.json in a clone, and not below node_modules.
    tsconfigRaw: { compilerOptions: { alwaysStrict: true, useDefineForClassFields: true } },
    write: false,
    metafile: true,
    logLevel: "silent"
  });
  const packages = Object.keys(metafile.inputs).flatMap((input) => findPackage(input) ?? []);
  const licences = [...new Set(packages)].map((folder) => readLicence((0, import_node_path7.join)(root2, folder))).sort();
  const notice = [
    `The ${name} of an agent, built by agentspawn (MIT). It runs only while it is unchanged.`,
    ...licences
  ];
  return `/*
${notice.join("\n\n")}
*/
${outputFiles[0]?.text}`.replaceAll("\r\n", "\n");
}
function findPackage(input) {
  return /^(?:.*node_modules\/|(?:\.\.\/)+)(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
}

// scripts/boot/build-name.ts
var import_node_crypto = require("node:crypto");
var import_node_fs6 = require("node:fs");
var import_node_path8 = require("node:path");
var LOCKFILE = "package-lock.json";
function computeName(root2, sources) {
  const digest = (0, import_node_crypto.createHash)("sha256");
  for (const path of sources) digest.update(`\0${path}\0`).update((0, import_node_fs6.readFileSync)(`${root2}/${path}`, "utf8"));
  return `${digest.digest("hex").slice(0, 16)}-${hashFile((0, import_node_path8.join)(root2, LOCKFILE))?.slice(0, 8) ?? ""}`;
}
function findBuildName(root2, folder) {
  const sources = ["package.json", ...listFiles(root2, "scripts")];
  const stats = [...sources, LOCKFILE].map((path) => (0, import_node_fs6.statSync)(`${root2}/${path}`, { throwIfNoEntry: false }));
  const stamp = hash(`${sources}${stats.map((file) => `${file?.size} ${file?.mtimeMs} ${file?.ctimeMs}`)}`);
  const record = (0, import_node_path8.join)(folder, "name");
  const [recorded, known] = readText(record)?.split(" ") ?? [];
  if (recorded === stamp && known) return known;
  const isStable = stats.every((file) => !file || isSettled(file));
  const name = computeName(root2, sources);
  try {
    if (isStable && (0, import_node_fs6.existsSync)(folder)) writeAtomic(record, `${stamp} ${name}`);
  } catch {
  }
  return name;
}

// scripts/boot/compile-cache.ts
var import_node_child_process = require("node:child_process");
var import_node_path9 = require("node:path");
var OPENING = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "set-up", version: "1" } }
  },
  { id: 2, method: "tools/list" }
];
function warmCompileCache(root2) {
  (0, import_node_child_process.spawnSync)(process.execPath, [(0, import_node_path9.join)(root2, "bin/agentspawn"), "mcp"], {
    env: { AGENTS_DIR: (0, import_node_path9.join)(root2, ".claude/agents"), XDG_STATE_HOME: (0, import_node_path9.dirname)(stateFolder()) },
    input: OPENING.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}
`).join(""),
    timeout: 1e4
  });
}

// scripts/boot/converter.ts
var CONVERTER_FILE = "converter.cjs";
function bundleConverter(root2) {
  const { buildSync } = loadEsbuild(root2);
  const { outputFiles } = buildSync({
    absWorkingDir: root2,
    entryPoints: ["scripts/documents/converter/main.ts"],
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    write: false,
    logLevel: "silent"
  });
  return outputFiles[0]?.text ?? "";
}

// scripts/boot/dependencies.ts
var import_node_child_process2 = require("node:child_process");
var import_node_fs7 = require("node:fs");
var import_node_path10 = require("node:path");
var readJson = (file) => JSON.parse(readText(file) ?? "null") ?? void 0;
function wanted(root2) {
  const locked = readJson((0, import_node_path10.join)(root2, "package-lock.json"))?.packages;
  if (!locked)
    return Object.entries(readJson((0, import_node_path10.join)(root2, "package.json"))?.dependencies ?? {}).map(([name, version]) => [
      `node_modules/${name}`,
      version
    ]);
  return Object.entries(locked).flatMap(
    ([path, { version, dev, optional: optional2 }]) => path && !dev && !optional2 ? [[path, version]] : []
  );
}
function isInPlace(root2, [path, version]) {
  const nearest = foldersUpFrom(root2).map((base) => (0, import_node_path10.join)(base, path, "package.json")).find((file) => (0, import_node_fs7.existsSync)(file));
  return nearest !== void 0 && readJson(nearest)?.version === version;
}
function ensureDependencies(root2) {
  if (wanted(root2).every((dependency) => isInPlace(root2, dependency))) return;
  const command = (0, import_node_fs7.existsSync)((0, import_node_path10.join)(root2, "package-lock.json")) ? "ci" : "install --no-package-lock";
  const scope = (0, import_node_fs7.existsSync)((0, import_node_path10.join)(root2, "node_modules", "vitest")) ? "--include=dev" : "--omit=dev";
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|local_prefix|dry_run)$/i.test(name))
  );
  const npm = (0, import_node_child_process2.spawnSync)(`npm ${command} ${scope} --ignore-scripts --no-audit --no-fund`, {
    cwd: root2,
    env,
    shell: true,
    encoding: "utf8"
  });
  if (npm.status !== 0)
    throw new Error(`\`npm ${command}\` failed in ${root2}. Check npm and the network, then try again.
${npm.stderr}`);
}

// scripts/boot/review-script.ts
var REVIEW_SCRIPT_FILE = "review-page.js";
function bundleReviewScript(root2) {
  const { buildSync } = loadEsbuild(root2);
  const { outputFiles } = buildSync({
    absWorkingDir: root2,
    entryPoints: ["scripts/report/review/client/main.ts"],
    bundle: true,
    format: "iife",
    target: "es2022",
    tsconfigRaw: { compilerOptions: { alwaysStrict: true, useDefineForClassFields: true } },
    write: false,
    logLevel: "silent"
  });
  return outputFiles[0]?.text ?? "";
}

// scripts/boot/program.ts
var MAIN = "main.js";
var SERVER = "server.js";
var LOCK = "lock";
var CLI_ENTRY = "export const startCli = () => import('./scripts/cli/main.ts');";
var LIBRARY_ENTRY = "export const loadIndex = () => import('./scripts/index.ts');";
function escapeToAscii(file) {
  const toEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  (0, import_node_fs8.writeFileSync)(file, (0, import_node_fs8.readFileSync)(file, "utf8").replace(/[\u0080-\uffff]/g, toEscape));
}
function bundle(root2, outfile, contents, external = []) {
  const { buildSync } = loadEsbuild(root2);
  buildSync({
    absWorkingDir: root2,
    stdin: { contents, resolveDir: root2 },
    outfile,
    external,
    bundle: true,
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    // load.ts runs it as a script.
    banner: { js: "(function (require, module, __dirname, __pack) {" },
    footer: { js: "})" },
    supported: { "dynamic-import": false },
    // Its default entry loads its parts in a way that no bundler can follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    loader: { ".md": "text", ".css": "text", ".wasm": "file", ".woff2": "file" },
    logLevel: "silent"
  });
  escapeToAscii(outfile);
}
function listOtherCommands(root2) {
  const folder = (0, import_node_path11.join)(root2, "scripts/cli/commands");
  return listEntries(folder).flatMap(({ name }) => name === "mcp.ts" ? [] : (0, import_node_path11.join)(folder, name));
}
function build(root2, target) {
  const draft = (0, import_node_path11.join)((0, import_node_path11.dirname)(target), "draft");
  (0, import_node_fs8.rmSync)(draft, { recursive: true, force: true });
  bundle(root2, (0, import_node_path11.join)(draft, MAIN), `${CLI_ENTRY}${LIBRARY_ENTRY}`);
  bundle(root2, (0, import_node_path11.join)(draft, SERVER), CLI_ENTRY, listOtherCommands(root2));
  for (const name of PROGRAM_NAMES) (0, import_node_fs8.writeFileSync)((0, import_node_path11.join)(draft, `${name}.cjs`), bundleProgram(root2, name));
  (0, import_node_fs8.writeFileSync)((0, import_node_path11.join)(draft, CONVERTER_FILE), bundleConverter(root2));
  (0, import_node_fs8.writeFileSync)((0, import_node_path11.join)(draft, REVIEW_SCRIPT_FILE), bundleReviewScript(root2));
  (0, import_node_fs8.renameSync)(draft, target);
}
function findProgram(folder, name) {
  return listEntries(folder).filter((entry) => entry.name.startsWith(name)).map((entry) => (0, import_node_path11.join)(folder, entry.name, MAIN)).find((file) => (0, import_node_fs8.existsSync)(file));
}
function createProgram(root2, folder, name, onNotice) {
  onNotice("agentspawn: setting up (installing and building, once).");
  ensureDependencies(root2);
  for (const old of listEntries(folder).filter((entry) => !entry.name.startsWith(LOCK)))
    (0, import_node_fs8.rmSync)((0, import_node_path11.join)(folder, old.name), { recursive: true, force: true });
  build(root2, (0, import_node_path11.join)(folder, name));
  warmCompileCache(root2);
  return (0, import_node_path11.join)(folder, name, MAIN);
}
function tryCreateFolder(folder) {
  try {
    (0, import_node_fs8.mkdirSync)(folder, { recursive: true });
    (0, import_node_fs8.accessSync)(folder, import_node_fs8.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
async function ensureProgram(root2, onNotice) {
  const own = (0, import_node_path11.join)(root2, ".build");
  const name = findBuildName(root2, own);
  const built = findProgram(own, name);
  if (built) return built;
  const folder = tryCreateFolder(own) ? own : (0, import_node_path11.join)(stateFolder(), "builds", hash(root2).slice(0, 16));
  return findProgram(folder, name) ?? withLock((0, import_node_path11.join)(folder, LOCK), () => findProgram(folder, name) ?? createProgram(root2, folder, name, onNotice));
}
function describeSetUpFailure(error) {
  return `agentspawn could not set itself up: ${explainError(error)}`;
}

// scripts/boot/library.ts
var root = (0, import_node_fs9.realpathSync)((0, import_node_path12.dirname)(__dirname));
var loading;
function findCallback(options, name) {
  const callback = Object(options)[name];
  return typeof callback === "function" ? callback : () => void 0;
}
async function setUp(command, options) {
  const invocation = { folder: root, command, onWait: findCallback(options, "onWait") };
  try {
    const bundle2 = await invokeAs(invocation, () => ensureProgram(root, findCallback(options, "onNotice")));
    return await loadLibrary(root, bundle2);
  } catch (error) {
    loading = void 0;
    throw new Failure("unfinished", describeSetUpFailure(error));
  }
}
function throwFromHere({ kind, message, details }) {
  throw new Failure(kind, message, details);
}
var openWorkspace = (dir) => {
  requireText("The workspace's folder", dir);
  const folder = (0, import_node_path12.resolve)(dir);
  const forward = (name) => async (...args) => {
    loading ??= setUp(name.replace(/All$/, ""), args.at(-1));
    return (await loading)(folder)[name](...args).catch(throwFromHere);
  };
  return {
    validate: forward("validate"),
    compare: forward("compare"),
    validateAll: forward("validateAll"),
    compareAll: forward("compareAll"),
    tune: forward("tune"),
    run: forward("run"),
    verify: forward("verify")
  };
};
// Annotate the CommonJS export names for ESM import in node:
0 && (module.exports = {
  openWorkspace
});
