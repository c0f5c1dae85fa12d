#!/usr/bin/env node
// @generated from scripts/hooks/events/after-shell.ts by `npm run compile`. Do not edit.
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __esm = (fn, res, err) => function __init() {
  if (err) throw err[0];
  try {
    return fn && (res = (0, fn[__getOwnPropNames(fn)[0]])(fn = 0)), res;
  } catch (e) {
    throw err = [e], e;
  }
};
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};

// scripts/workspace/lazy.ts
var crypto, childProcess, os, zlib;
var init_lazy = __esm({
  "scripts/workspace/lazy.ts"() {
    "use strict";
    crypto = () => require("node:crypto");
    childProcess = () => require("node:child_process");
    os = () => require("node:os");
    zlib = () => require("node:zlib");
  }
});

// scripts/workspace/invocation.ts
var init_invocation = __esm({
  "scripts/workspace/invocation.ts"() {
    "use strict";
    init_lazy();
  }
});

// scripts/workspace/failure.ts
function errorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}
function errorCode(error) {
  return error.code;
}
var Failure;
var init_failure = __esm({
  "scripts/workspace/failure.ts"() {
    "use strict";
    init_invocation();
    Failure = class extends Error {
      constructor(kind, message, details = {}) {
        super(message);
        this.kind = kind;
        this.details = details;
      }
      kind;
      details;
    };
  }
});

// scripts/workspace/files.ts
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
function statIfPresent(path) {
  return ifPresent(() => (0, import_node_fs.statSync)(path, { throwIfNoEntry: false }));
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
  return ifPresent(() => toText((0, import_node_fs.readFileSync)(file)));
}
function* readBlocks(file) {
  block ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
  const descriptor = (0, import_node_fs.openSync)(file, "r");
  try {
    for (let length = (0, import_node_fs.readSync)(descriptor, block); length > 0; length = (0, import_node_fs.readSync)(descriptor, block))
      yield block.subarray(0, length);
  } finally {
    (0, import_node_fs.closeSync)(descriptor);
  }
}
function writeInPlace(file, content, mode = 420) {
  try {
    (0, import_node_fs.writeFileSync)(file, content, { mode });
  } catch (error) {
    throw Object.assign(error, { path: file });
  }
}
function writeAtomic(file, content, mode = 420) {
  (0, import_node_fs.mkdirSync)((0, import_node_path.dirname)(file), { recursive: true });
  const draft = `${file}.${process.pid}~`;
  try {
    writeInPlace(draft, content, mode);
    (0, import_node_fs.renameSync)(draft, file);
  } catch (error) {
    (0, import_node_fs.rmSync)(draft, { force: true });
    throw error;
  }
}
function listEntries(dir) {
  const entries = ifPresent(() => (0, import_node_fs.readdirSync)(dir, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !isLitter(entry.name)).sort((a, b) => a.name < b.name ? -1 : 1);
}
function listFiles(root, under = "") {
  return listEntries((0, import_node_path.join)(root, under)).flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return listFiles(root, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}
var import_node_fs, import_node_path, LITTER, CR, LF, BLOCK_BYTES, block;
var init_files = __esm({
  "scripts/workspace/files.ts"() {
    "use strict";
    import_node_fs = require("node:fs");
    import_node_path = require("node:path");
    init_failure();
    LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|\._.*|\..*\.sw[a-p]|.*~)$/;
    CR = 13;
    LF = 10;
    BLOCK_BYTES = 64 * 1024;
  }
});

// scripts/workspace/paths.ts
function foldersUpFrom(dir) {
  return (0, import_node_path2.dirname)(dir) === dir ? [dir] : [dir, ...foldersUpFrom((0, import_node_path2.dirname)(dir))];
}
function findWorkspace(start) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path2.join)(start, AGENTS_FOLDER))) return start;
  return (0, import_node_path2.dirname)(start) === start ? void 0 : findWorkspace((0, import_node_path2.dirname)(start));
}
function stateFolder() {
  return (0, import_node_path2.join)(process.env.XDG_STATE_HOME || (0, import_node_path2.join)(home(), ".local", "state"), "agentspawn");
}
function examStateFolder(agentName) {
  return (0, import_node_path2.join)(stateFolder(), "exams", agentName);
}
function claudeFolder() {
  return (0, import_node_path2.resolve)(process.env.CLAUDE_CONFIG_DIR || (0, import_node_path2.join)(home(), ".claude"));
}
function resolveFrom(base, path) {
  return /^~([/\\]|$)/.test(path) ? (0, import_node_path2.join)(home(), path.slice(1)) : (0, import_node_path2.resolve)(base, path);
}
function isInside(folder2, path) {
  const route = (0, import_node_path2.relative)(folder2, path);
  return route.split(import_node_path2.sep)[0] !== ".." && !(0, import_node_path2.isAbsolute)(route);
}
function resolveWritePath(path, links = 0) {
  if ((0, import_node_fs2.existsSync)(path)) return import_node_fs2.realpathSync.native(path);
  if ((0, import_node_path2.dirname)(path) === path) return path;
  const parent = resolveWritePath((0, import_node_path2.dirname)(path), links);
  const file = (0, import_node_path2.join)(parent, (0, import_node_path2.basename)(path));
  const isLink = links < 40 && ifPresent(() => (0, import_node_fs2.lstatSync)(file, { throwIfNoEntry: false }))?.isSymbolicLink();
  return isLink ? resolveWritePath((0, import_node_path2.resolve)(parent, (0, import_node_fs2.readlinkSync)(file)), links + 1) : file;
}
var import_node_fs2, import_node_path2, AGENTS_FOLDER, PROGRAM_FOLDER, PACK, home;
var init_paths = __esm({
  "scripts/workspace/paths.ts"() {
    "use strict";
    import_node_fs2 = require("node:fs");
    import_node_path2 = require("node:path");
    init_files();
    init_invocation();
    init_lazy();
    AGENTS_FOLDER = "generated-agents";
    PROGRAM_FOLDER = ".agentspawn";
    PACK = typeof __pack === "string" ? __pack : (0, import_node_path2.resolve)(__dirname, "../..");
    home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
  }
});

// scripts/hooks/context.ts
function readHookContext(event) {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== void 0 };
}
function stepsBelow(folder2, path) {
  const [base = [], steps = []] = [folder2, path].map((text) => text.split(/[/\\]+/).filter(Boolean));
  return base.every((step, index) => step.toLowerCase() === steps[index]?.toLowerCase()) ? steps.slice(base.length) : void 0;
}
var init_context = __esm({
  "scripts/hooks/context.ts"() {
    "use strict";
    init_paths();
  }
});

// scripts/hooks/protocol.ts
function encode(name, { refusal, forModel, forUser }) {
  if (!refusal && !forModel && !forUser) return "";
  if (name === "PreCompact") return forModel ?? "";
  if (refusal && name !== "PreToolUse") return JSON.stringify({ decision: "block", reason: refusal });
  const denial = refusal && { permissionDecision: "deny", permissionDecisionReason: refusal };
  const hookSpecificOutput = { hookEventName: name, additionalContext: forModel, ...denial };
  return JSON.stringify({ systemMessage: forUser, hookSpecificOutput });
}
async function answer(rule) {
  const event = JSON.parse((0, import_node_fs3.readFileSync)(0, "utf8"));
  (0, import_node_fs3.writeFileSync)(1, encode(event.hook_event_name, await rule(event)));
}
function failClosed(rule) {
  answer(rule).catch((error) => {
    (0, import_node_fs3.writeFileSync)(2, `${errorMessage(error)}
`);
    process.exitCode = 2;
  });
}
function attempt(help) {
  try {
    return help();
  } catch {
    return void 0;
  }
}
var import_node_fs3;
var init_protocol = __esm({
  "scripts/hooks/protocol.ts"() {
    "use strict";
    import_node_fs3 = require("node:fs");
    init_failure();
  }
});

// scripts/workspace/seal.ts
function readKey() {
  const place = `${process.env.XDG_STATE_HOME}\0${process.env.HOME}`;
  if (known?.place === place) return known.key;
  const key = ifPresent(() => crypto().createSecretKey((0, import_node_fs4.readFileSync)(keyFile())));
  if (key) known = { place, key };
  return key;
}
function readSharedKey() {
  return process.env.AGENTSPAWN_KEY ? Buffer.from(process.env.AGENTSPAWN_KEY) : void 0;
}
function sign(key, value) {
  return crypto().createHmac("sha256", key).update(JSON.stringify(value)).digest("hex");
}
function isSealed(value, seal) {
  return [readSharedKey(), readKey()].some((key) => key && sign(key, value) === seal);
}
var import_node_fs4, import_node_path3, keyFile, known;
var init_seal = __esm({
  "scripts/workspace/seal.ts"() {
    "use strict";
    import_node_fs4 = require("node:fs");
    import_node_path3 = require("node:path");
    init_failure();
    init_files();
    init_lazy();
    init_paths();
    keyFile = () => (0, import_node_path3.join)(stateFolder(), "key");
  }
});

// scripts/workspace/text.ts
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
}
function bullets(items) {
  return items.map((item) => `- ${item}`).join("\n");
}
var init_text = __esm({
  "scripts/workspace/text.ts"() {
    "use strict";
  }
});

// scripts/workspace/shape.ts
function leaf(expected, accepts) {
  return { check: (value) => accepts(value) ? void 0 : mismatch(expected, value) };
}
function checkEach(keys, check) {
  for (const key of keys) {
    const inner = check(key);
    if (inner) return { ...inner, path: [key, ...inner.path] };
  }
  return void 0;
}
function literal(...values) {
  const expected = values.map((value) => JSON.stringify(value)).join(" or ");
  return leaf(expected, (value) => values.includes(value));
}
function optional(shape) {
  return { check: (value) => value === void 0 ? void 0 : shape.check(value) };
}
function nullable(shape) {
  return { check: (value) => value === null ? void 0 : shape.check(value) };
}
function array(item) {
  return {
    check: (value) => Array.isArray(value) ? checkEach(value.keys(), (index) => item.check(value[index])) : mismatch("a list", value)
  };
}
function record(item) {
  return {
    check: (value) => isObject(value) ? checkEach(Object.keys(value), (key) => item.check(value[key])) : mismatch("an object", value)
  };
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
function findMismatch(shape, value) {
  const problem = shape.check(value);
  if (!problem) return void 0;
  const steps = problem.path.map((key, index) => typeof key === "number" ? `[${key}]` : index ? `.${key}` : key);
  const found = problem.found === void 0 ? "missing" : clip(JSON.stringify(problem.found), 40);
  return `${steps.join("") || "the value"} should be ${problem.expected}, but is ${found}`;
}
var isObject, mismatch, string, number, boolean, unknown;
var init_shape = __esm({
  "scripts/workspace/shape.ts"() {
    "use strict";
    init_text();
    isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
    mismatch = (expected, found) => ({ path: [], expected, found });
    string = leaf("text", (value) => typeof value === "string");
    number = leaf("a number", (value) => typeof value === "number");
    boolean = leaf("true or false", (value) => typeof value === "boolean");
    unknown = leaf("anything", () => true);
  }
});

// scripts/workspace/records.ts
function programPath(agent, ...parts) {
  return (0, import_node_path4.join)(agent.dir, PROGRAM_FOLDER, ...parts);
}
function recordPath(agent, record2) {
  return programPath(agent, `${record2}.json`);
}
function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : void 0;
  } catch {
    return void 0;
  }
}
function readObject(file) {
  return parseObject(readText(file) ?? "") ?? {};
}
function readJson(file, shape) {
  const value = parseObject(readText(file) ?? "");
  return fits(shape, value) ? value : void 0;
}
function refuseNewer(file, format) {
  if (typeof format !== "number" || format <= FORMAT) return;
  throw new Failure("usage", `${file} has format ${format}, and this agentspawn reads ${FORMAT}. Update agentspawn.`);
}
function unsealRecord(agent, record2, text) {
  const { format, data, seal } = parseObject(text) ?? {};
  if (format !== FORMAT) refuseNewer(recordPath(agent, record2), format);
  return isSealed({ format, agent: agent.name, record: record2, data }, seal) ? data : void 0;
}
function requireShape(agent, record2, data, shape) {
  if (fits(shape, data)) return data;
  throw new Failure(
    "usage",
    `${recordPath(agent, record2)} cannot be read: ${findMismatch(shape, data)}. Another version of agentspawn may have written it. Update agentspawn, or move the file away and repeat the step that made it.`
  );
}
function openRecord(agent, record2, text, shape) {
  const data = unsealRecord(agent, record2, text);
  if (data === void 0) return { state: "unverified" };
  return { state: "verified", data: requireShape(agent, record2, data, shape) };
}
function readRecord(agent, record2, shape) {
  const text = readText(recordPath(agent, record2));
  return text === void 0 ? { state: "missing" } : openRecord(agent, record2, text, shape);
}
function readVerified(agent, record2, shape) {
  const stored = readRecord(agent, record2, shape);
  return stored.state === "verified" ? stored.data : void 0;
}
var import_node_path4, FORMAT;
var init_records = __esm({
  "scripts/workspace/records.ts"() {
    "use strict";
    import_node_path4 = require("node:path");
    init_failure();
    init_files();
    init_paths();
    init_seal();
    init_shape();
    FORMAT = 1;
  }
});

// scripts/workspace/hash.ts
function hash(content) {
  return crypto().hash?.("sha256", content) ?? hashBlocks([content]);
}
function hashBlocks(blocks) {
  const digest2 = crypto().createHash("sha256");
  for (const block2 of blocks) digest2.update(block2);
  return digest2.digest("hex");
}
function hashValue(value) {
  return hash(JSON.stringify(value));
}
function hashFile(file) {
  return ifPresent(() => hashBlocks(readBlocks(file)));
}
function isSettled({ ctimeMs }, now = Date.now()) {
  return now - ctimeMs > SETTLED_MS;
}
function toStamp({ dev, ino, size, mtimeMs, ctimeMs }) {
  return `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}
function hashFileCached(file, stats) {
  const stamp = toStamp(stats);
  const entry = knownHashes.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isStable = isSettled(stats);
  const digest2 = hashFile(file);
  if (isStable) knownHashes.set(file, { stamp, digest: digest2 });
  return digest2;
}
var SETTLED_MS, knownHashes;
var init_hash = __esm({
  "scripts/workspace/hash.ts"() {
    "use strict";
    init_files();
    init_lazy();
    SETTLED_MS = 2e3;
    knownHashes = /* @__PURE__ */ new Map();
  }
});

// scripts/workspace/store.ts
function storePath(workspace, ...parts) {
  return (0, import_node_path6.join)(workspace, AGENTS_FOLDER, PROGRAM_FOLDER, ...parts);
}
function writeToStore(workspace, path, content) {
  if (!(0, import_node_fs6.existsSync)(storePath(workspace, ".gitignore"))) writeAtomic(storePath(workspace, ".gitignore"), "*\n");
  writeAtomic(storePath(workspace, path), content, 384);
}
function notedProjects(workspace) {
  const folder2 = storePath(workspace, "projects");
  return listEntries(folder2).flatMap(({ name }) => readText((0, import_node_path6.join)(folder2, name)) ?? []);
}
var import_node_fs6, import_node_path6;
var init_store = __esm({
  "scripts/workspace/store.ts"() {
    "use strict";
    import_node_fs6 = require("node:fs");
    import_node_path6 = require("node:path");
    init_files();
    init_hash();
    init_paths();
  }
});

// scripts/workspace/hosts.ts
function hostFolder(host, env = process.env) {
  const { CODEX_HOME, GEMINI_CLI_HOME } = env;
  const home2 = resolveFrom(".", "~");
  return {
    claude: claudeFolder(),
    codex: CODEX_HOME ? (0, import_node_path7.resolve)(CODEX_HOME) : (0, import_node_path7.resolve)(home2, ".codex"),
    gemini: (0, import_node_path7.resolve)(GEMINI_CLI_HOME || home2, ".gemini"),
    cursor: (0, import_node_path7.resolve)(home2, ".cursor")
  }[host];
}
var import_node_path7, HOSTS;
var init_hosts = __esm({
  "scripts/workspace/hosts.ts"() {
    "use strict";
    import_node_path7 = require("node:path");
    init_paths();
    HOSTS = ["claude", "codex", "gemini", "cursor"];
  }
});

// scripts/workspace/forms.ts
function findForm({ kind, target }) {
  if (kind && kind !== "agent") return FORMS[kind];
  return target === "standalone" ? FORMS.standalone : FORMS.subagent;
}
function scanValue(brief, key) {
  const [, frontMatter = ""] = brief.split(/^---[ \t]*$/m, 2);
  return new RegExp(`^["']?${key}["']?[ \\t]*:[ \\t]*["']?(\\w+)`, "im").exec(frontMatter)?.[1]?.toLowerCase();
}
function scanKind(brief) {
  const written = scanValue(brief, "kind");
  return KINDS.find((kind) => kind === written) ?? "agent";
}
function scanLookup(brief) {
  return scanValue(brief, "lookup") !== void 0;
}
function scanForm(brief) {
  return findForm({ kind: scanKind(brief), target: scanValue(brief, "target") });
}
var KINDS, AGENT, FORMS, SOURCE_FORMS;
var init_forms = __esm({
  "scripts/workspace/forms.ts"() {
    "use strict";
    init_hosts();
    KINDS = ["agent", "skill", "instructions"];
    AGENT = {
      kind: "agent",
      noun: "agent",
      definition: "agent.md",
      folders: ["skills", "docs", "scripts"],
      sourceWording: "agent.md, skills, docs and scripts",
      joinsConversation: false,
      isChosen: false,
      isHostFile: false,
      usage: "usage.md",
      tunableKeys: []
    };
    FORMS = {
      subagent: { ...AGENT, isSubagent: true, ownsFolder: false, triggerHosts: ["claude"] },
      standalone: { ...AGENT, isSubagent: false, ownsFolder: true, triggerHosts: [] },
      skill: {
        kind: "skill",
        noun: "skill",
        definition: "SKILL.md",
        sourceWording: "SKILL.md and the files that it uses",
        isSubagent: false,
        ownsFolder: false,
        joinsConversation: true,
        isChosen: true,
        isHostFile: false,
        usage: "skill/usage.md",
        triggerHosts: HOSTS,
        maxLines: 500,
        tunableKeys: ["description"]
      },
      instructions: {
        kind: "instructions",
        noun: "instruction file",
        definition: "instructions.md",
        folders: [],
        sourceWording: "instructions.md",
        isSubagent: false,
        ownsFolder: false,
        joinsConversation: true,
        isChosen: false,
        isHostFile: true,
        usage: "instructions/usage.md",
        triggerHosts: [],
        maxLines: 2e3,
        tunableKeys: []
      }
    };
    SOURCE_FORMS = [FORMS.skill, FORMS.subagent, FORMS.instructions];
  }
});

// scripts/workspace/uses.ts
function scanUses(brief) {
  const [, frontMatter = ""] = brief.split(/^---[ \t]*$/m, 2);
  const [, value = ""] = KEY.exec(frontMatter) ?? [];
  return value.replace(/#.*/g, "").match(/[a-z0-9]+(?:-[a-z0-9]+)*/g) ?? [];
}
var KEY;
var init_uses = __esm({
  "scripts/workspace/uses.ts"() {
    "use strict";
    KEY = /^["']?uses["']?[ \t]*:(.*(?:\n(?:[ \t\]#-].*)?$)*)/im;
  }
});

// scripts/workspace/agent.ts
function agentAt(workspace, name) {
  return { name, workspace, dir: (0, import_node_path8.join)(workspace, AGENTS_FOLDER, name) };
}
function listAgents(workspace) {
  return listEntries((0, import_node_path8.join)(workspace, AGENTS_FOLDER)).filter((entry) => !entry.isFile() && !entry.name.startsWith(".")).map((entry) => agentAt(workspace, entry.name));
}
function readSourceForm(agent) {
  return findForm({ kind: scanKind(readText((0, import_node_path8.join)(agent.dir, BRIEF)) ?? "") });
}
function isSourcePath({ definition, folders }, path) {
  const [top = ""] = path.split("/");
  return path === definition || (folders?.includes(top) ?? !BESIDE_SKILL.test(top));
}
function sourceFiles(agent) {
  const form = readSourceForm(agent);
  const { definition, folders } = form;
  const others = folders?.flatMap((folder2) => listFiles(agent.dir, folder2)) ?? listEntries(agent.dir).filter(({ name }) => name !== definition && isSourcePath(form, name)).flatMap((entry) => entry.isDirectory() ? listFiles(agent.dir, entry.name) : entry.name);
  return [...(0, import_node_fs7.existsSync)((0, import_node_path8.join)(agent.dir, definition)) ? [definition] : [], ...others];
}
function isRowFilesPath(path) {
  return [STORED_FILES, PRACTICE_FILES].some((folder2) => `${path}/`.toLowerCase().startsWith(`${folder2}/`));
}
function listEvalFiles(agent) {
  return listEntries((0, import_node_path8.join)(agent.dir, "evals")).flatMap((entry) => {
    const path = `evals/${entry.name}`;
    if (entry.isDirectory()) return isRowFilesPath(path) ? [] : listFiles(agent.dir, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}
function briefHash(agent) {
  return hash(readText((0, import_node_path8.join)(agent.dir, BRIEF)) ?? "");
}
function hashTree(root, paths) {
  return hashValue(
    paths.map((path) => {
      const file = `${root}/${path}`;
      const stats = (0, import_node_fs7.lstatSync)(file);
      return [path, stats.isSymbolicLink() ? (0, import_node_fs7.readlinkSync)(file) : hashFileCached(file, stats), stats.mode & 64];
    })
  );
}
function sourceHash(agent) {
  return hashTree(agent.dir, sourceFiles(agent));
}
function listRowFiles(agent) {
  return scanLookup(readText((0, import_node_path8.join)(agent.dir, BRIEF)) ?? "") ? [PRACTICE, HELD_OUT] : [];
}
function listUsedAgents(agent) {
  const found = /* @__PURE__ */ new Map([[agent.name, agent]]);
  for (const { dir } of found.values())
    for (const name of scanUses(readText((0, import_node_path8.join)(dir, BRIEF)) ?? ""))
      if (!found.has(name)) found.set(name, agentAt(agent.workspace, name));
  return [...found.values()].slice(1);
}
function listLentFiles(used) {
  const paths = [BRIEF, ...sourceFiles(used), ...listRowFiles(used), ...listFiles(used.dir, MOCKS)];
  return paths.filter((path) => ifPresent(() => (0, import_node_fs7.lstatSync)((0, import_node_path8.join)(used.dir, path))));
}
function hashOwnIdentity(agent) {
  const rows = listRowFiles(agent).map((path) => {
    const file = (0, import_node_path8.join)(agent.dir, path);
    return ifPresent(() => hashFileCached(file, (0, import_node_fs7.statSync)(file)));
  });
  return hashValue([briefHash(agent), sourceHash(agent), ...rows]);
}
function hashIdentity(agent) {
  const own = hashOwnIdentity(agent);
  const used = listUsedAgents(agent).map(hashOwnIdentity);
  return used.length > 0 ? hashValue([own, ...used]) : own;
}
function fingerprint(agent) {
  const fixtures = listEvalFiles(agent).filter((path) => path !== SUITE);
  const suite = readText((0, import_node_path8.join)(agent.dir, SUITE));
  const used = listUsedAgents(agent).map((one) => hashTree(one.dir, listLentFiles(one)));
  return hashValue([briefHash(agent), sourceHash(agent), suite, hashTree(agent.dir, fixtures), ...used]);
}
var import_node_fs7, import_node_path8, BRIEF, SUITE, MOCKS, PRACTICE, HELD_OUT, STORED_FILES, PRACTICE_FILES, DEFINITION, BESIDE_SKILL, SLOT;
var init_agent = __esm({
  "scripts/workspace/agent.ts"() {
    "use strict";
    import_node_fs7 = require("node:fs");
    import_node_path8 = require("node:path");
    init_failure();
    init_files();
    init_forms();
    init_hash();
    init_paths();
    init_uses();
    BRIEF = "design-brief.md";
    SUITE = "evals/test-cases.md";
    MOCKS = "evals/mocks";
    PRACTICE = "evals/examples.csv";
    HELD_OUT = "evals/held-out.bin";
    STORED_FILES = "evals/stored-files";
    PRACTICE_FILES = "evals/practice-files";
    DEFINITION = FORMS.subagent.definition;
    BESIDE_SKILL = /^(\..*|notes|evals|evidence\.json|(design-brief|readme|maintenance|agent|agents|claude|claude\.local|gemini)\.md)$/i;
    SLOT = "{{TODO";
  }
});

// scripts/hooks/zone-table.ts
function findZone([first = "", ...rest]) {
  const zone = ZONES.get(first.toLowerCase()) ?? "source";
  return first.toLowerCase().endsWith(".md") && rest.length > 0 ? "source" : zone;
}
var ZONES, UNSCANNED;
var init_zone_table = __esm({
  "scripts/hooks/zone-table.ts"() {
    "use strict";
    init_agent();
    init_paths();
    ZONES = new Map([
      ["notes", "open"],
      ["evals", "open"],
      [BRIEF, "open"],
      ["readme.md", "manual"],
      ["maintenance.md", "manual"],
      ...["claude.md", "claude.local.md", "agents.md", "gemini.md", ".mcp.json"].map((name) => [name, "install"]),
      ...[".claude", ".codex", ".gemini", ".cursor", ".agents"].map((name) => [name, "install"]),
      [PROGRAM_FOLDER, "program"]
    ]);
    UNSCANNED = /* @__PURE__ */ new Set([
      ".git",
      ...[...ZONES].flatMap(([name, zone]) => zone === "open" || zone === "program" ? name : [])
    ]);
  }
});

// scripts/hooks/created-files.ts
function isCreatedSince(path, since) {
  const stats = readStats(path);
  if (!stats || stats.ctimeMs < since) return false;
  if ((stats.birthtimeMs || stats.ctimeMs) >= since) return true;
  return stats.mtimeMs < since && (readStats((0, import_node_path9.dirname)(path))?.mtimeMs ?? 0) >= since;
}
function isScanned(name, depth) {
  return depth === 0 ? name !== PROGRAM_FOLDER && name !== ".git" : depth > 1 || !UNSCANNED.has(name);
}
function findCreatedFiles(workspace, since) {
  const root = resolveWritePath((0, import_node_path9.join)(workspace, AGENTS_FOLDER));
  const seen = attempt(() => new Map(JSON.parse((0, import_node_fs8.readFileSync)(storePath(workspace, SEEN), "utf8")))) ?? /* @__PURE__ */ new Map();
  const found = /* @__PURE__ */ new Set();
  let hasNews = false;
  function visit(dir, isMovedIn = false) {
    const stats = readStats(root + dir);
    if (stats && !isMovedIn && stats.ctimeMs === seen.get(dir) && stats.ctimeMs < since) return;
    hasNews = true;
    seen.delete(dir);
    if (!stats?.isDirectory() || resolveWritePath(root + dir) !== (root + dir).replaceAll("/", import_node_path9.sep)) return;
    const isTouched = stats.ctimeMs >= since;
    seen.set(dir, isTouched ? 0 : stats.ctimeMs);
    const depth = dir.split("/").length - 1;
    const isNew = isMovedIn || depth > 1 && isCreatedSince(root + dir, since);
    for (const entry of list(root + dir).filter(({ name }) => isScanned(name, depth))) {
      const path = `${dir}/${entry.name}`;
      if (entry.isDirectory()) {
        if (isNew || !seen.has(path)) visit(path, isNew);
      } else if (!isLitter(entry.name) && (isNew || isTouched && isCreatedSince(root + path, since))) found.add(path);
    }
  }
  for (const dir of ["", ...seen.keys()]) visit(dir);
  if (hasNews) attempt(() => writeToStore(workspace, SEEN, JSON.stringify([...seen])));
  return [...found].map((path) => path.split("/").slice(1));
}
var import_node_fs8, import_node_path9, SEEN, list, readStats;
var init_created_files = __esm({
  "scripts/hooks/created-files.ts"() {
    "use strict";
    import_node_fs8 = require("node:fs");
    import_node_path9 = require("node:path");
    init_files();
    init_paths();
    init_store();
    init_protocol();
    init_zone_table();
    SEEN = "folders.json";
    list = (dir) => ifPresent(() => (0, import_node_fs8.readdirSync)(dir, { withFileTypes: true })) ?? [];
    readStats = (path) => ifPresent(() => (0, import_node_fs8.lstatSync)(path, { throwIfNoEntry: false }));
  }
});

// scripts/hooks/call-text.ts
function describeCall({ tool_input }) {
  return tool_input?.command ?? JSON.stringify(tool_input ?? {});
}
function splitWords(command) {
  const words = command.replace(/"?\$\{?HOME\}?"?/g, "~").match(/"[^"\n]*"|'[^'\n]*'|(\\.|[^\s"';&|<>()=])+/g) ?? [];
  return words.filter((word) => word.length < 1e3).map((word) => word.replace(/^["']|["']$|\\(?=.)/g, ""));
}
function listMentions(event) {
  return new Set(`${event.cwd} ${describeCall(event)}`.split(/[^\w.-]+/));
}
var init_call_text = __esm({
  "scripts/hooks/call-text.ts"() {
    "use strict";
  }
});

// scripts/workspace/held.ts
function listIn(folder2, locate) {
  return listFiles(folder2).flatMap((path) => {
    const steps = path.split("/").slice(1);
    return steps.length > 0 ? [{ from: locate(steps), heldAt: (0, import_node_path11.join)(folder2, path) }] : [];
  });
}
function locateFromStore(workspace, [first = "", ...rest]) {
  if (rest.length === 0) return (0, import_node_path11.join)(workspace, AGENTS_FOLDER, first);
  return (0, import_node_path11.join)(process.platform === "win32" ? `${first}:/` : `/${first}`, ...rest);
}
function listHeld(workspace) {
  const fromAgents = listAgents(workspace).flatMap(
    (agent) => listIn(programPath(agent, "held"), (steps) => (0, import_node_path11.join)(agent.dir, ...steps)).map((held) => ({ ...held, agent }))
  );
  return [
    ...fromAgents,
    ...listIn(storePath(workspace, "held"), (steps) => locateFromStore(workspace, steps))
  ].reverse();
}
function copyToNewPath(from, to) {
  (0, import_node_fs10.mkdirSync)((0, import_node_path11.dirname)(to), { recursive: true });
  if ((0, import_node_fs10.lstatSync)(from).isSymbolicLink()) (0, import_node_fs10.symlinkSync)((0, import_node_fs10.readlinkSync)(from), to);
  else (0, import_node_fs10.copyFileSync)(from, to, import_node_fs10.constants.COPYFILE_EXCL);
}
var import_node_fs10, import_node_path11;
var init_held = __esm({
  "scripts/workspace/held.ts"() {
    "use strict";
    import_node_fs10 = require("node:fs");
    import_node_path11 = require("node:path");
    init_agent();
    init_files();
    init_paths();
    init_records();
    init_store();
  }
});

// scripts/workspace/checkout.ts
function isRepositoryRoot(folder2) {
  const git2 = (0, import_node_path12.join)(folder2, ".git");
  return (0, import_node_fs11.existsSync)((0, import_node_path12.join)(git2, "HEAD")) || Boolean(ifPresent(() => (0, import_node_fs11.statSync)(git2))?.isFile());
}
function findRepository(workspace) {
  return foldersUpFrom(resolveWritePath(workspace)).find(isRepositoryRoot);
}
function isInCheckout(workspace, path) {
  return isInside(findRepository(workspace) ?? resolveWritePath(workspace), resolveWritePath(path));
}
function* foldLineEnds(blocks) {
  let pending = "";
  for (const block2 of blocks) {
    const text = (pending + block2.toString("latin1")).replaceAll("\r\n", "\n");
    pending = text.endsWith("\r") ? "\r" : "";
    yield Buffer.from(text.slice(0, text.length - pending.length), "latin1");
  }
  yield Buffer.from(pending);
}
function isTextWithCr(blocks) {
  let hasCr = false;
  for (const block2 of blocks) {
    if (block2.includes(0)) return false;
    hasCr ||= block2.includes("\r");
  }
  return hasCr;
}
function hashContent(read, executable) {
  return hashBlocks(isTextWithCr(read()) ? foldLineEnds(read()) : read()) + (executable ? EXECUTABLE : "");
}
function hashCheckedOut(file) {
  const stats = ifPresent(() => (0, import_node_fs11.lstatSync)(file));
  if (stats?.isSymbolicLink()) return `${hash((0, import_node_fs11.readlinkSync)(file))} link`;
  return stats && (stats.isFile() ? hashContent(() => readBlocks(file), (stats.mode & 64) > 0) : "not a file");
}
function hashFiles(root, paths) {
  const hashes = paths.map((path) => [path, hashCheckedOut((0, import_node_path12.join)(root, path))]);
  return Object.fromEntries(hashes.filter(([, digest2]) => digest2));
}
function hashAgentFiles(agent) {
  const used = listUsedAgents(agent).flatMap(
    (one) => Object.entries(hashFiles(one.dir, listLentFiles(one))).map(([path, digest2]) => [`../${one.name}/${path}`, digest2])
  );
  return {
    ...hashFiles(agent.dir, [BRIEF, ...sourceFiles(agent), ...listEvalFiles(agent)]),
    ...Object.fromEntries(used)
  };
}
function isSameFile(recorded, present) {
  return present === (process.platform === "win32" ? recorded.replace(EXECUTABLE, "") : recorded);
}
function listDifferences(recorded, present) {
  return Object.keys({ ...recorded, ...present }).flatMap((path) => {
    if (!Object.hasOwn(recorded, path)) return [{ path, change: "added" }];
    if (!Object.hasOwn(present, path)) return [{ path, change: "removed" }];
    return isSameFile(recorded[path] ?? "", present[path]) ? [] : [{ path, change: "edited" }];
  });
}
var import_node_fs11, import_node_path12, EXECUTABLE;
var init_checkout = __esm({
  "scripts/workspace/checkout.ts"() {
    "use strict";
    import_node_fs11 = require("node:fs");
    import_node_path12 = require("node:path");
    init_agent();
    init_files();
    init_hash();
    init_paths();
    EXECUTABLE = " executable";
  }
});

// scripts/workspace/installs.ts
function resolvePlace(agent, { project, host }) {
  if (host) return hostFolder(host);
  return project === void 0 ? agent.dir : resolveWritePath(resolveFrom(agent.workspace, project));
}
function placeProject(agent, project) {
  const workspace = resolveWritePath(agent.workspace);
  const folder2 = resolvePlace(agent, { project });
  return { project: isInside(workspace, folder2) ? (0, import_node_path13.relative)(workspace, folder2) || "." : project };
}
function findOtherCheckout(agent, folder2) {
  const workspace = findWorkspace(resolveWritePath(folder2));
  if (!workspace || workspace === resolveWritePath(agent.workspace)) return void 0;
  const twin = agentAt(workspace, agent.name);
  const isOther = resolveWritePath(twin.dir) !== resolveWritePath(agent.dir);
  return isOther && (0, import_node_fs12.existsSync)(recordPath(twin, "receipt")) ? workspace : void 0;
}
function migrateInstalls(agent, installs, { projects, hosts }) {
  const locate = (project) => resolvePlace(agent, { project });
  const reachable = projects.filter((project) => !findOtherCheckout(agent, locate(project)));
  const unaccounted = reachable.filter((project) => !installs.some(({ root }) => root === locate(project)));
  const findPlaces = ({ root = ".", files }, index) => {
    if (root === ".") return [{ root }];
    if (Object.keys(files).some((path) => path.startsWith("agents/"))) {
      const host = HOSTS.find((candidate) => hostFolder(candidate) === root) ?? hosts[index];
      return host ? [{ host }] : [];
    }
    const isInWorkspace = findWorkspace(root) === resolveWritePath(agent.workspace);
    const own = reachable.find((project) => locate(project) === root) ?? (isInWorkspace ? root : void 0);
    return (own === void 0 ? unaccounted : [own]).map((project) => placeProject(agent, project));
  };
  return installs.flatMap(
    (install, index) => findPlaces(install, index).map((place) => ({ ...place, files: install.files }))
  );
}
var import_node_fs12, import_node_path13, hasAbsoluteRoot;
var init_installs = __esm({
  "scripts/workspace/installs.ts"() {
    "use strict";
    import_node_fs12 = require("node:fs");
    import_node_path13 = require("node:path");
    init_agent();
    init_hosts();
    init_paths();
    init_records();
    hasAbsoluteRoot = ({ root }) => (0, import_node_path13.isAbsolute)(root ?? "");
  }
});

// scripts/workspace/local-records.ts
function readLocalReceipt(agent) {
  const receipt = readVerified(agent, "receipt", RECEIPT);
  if (!receipt?.installs.some(hasAbsoluteRoot)) return receipt;
  const approval = readVerified(agent, "approval", APPROVAL) ?? { projects: [], hosts: [] };
  return { ...receipt, installs: migrateInstalls(agent, receipt.installs, approval) };
}
var HASHES, HOST, APPROVAL, CHECKS, RATE_FIELDS, VERDICT_FIELDS, VERDICT, RELEASE, RESULTS, INSTALL, HASHED_FILE, RECEIPT, IMPORT;
var init_local_records = __esm({
  "scripts/workspace/local-records.ts"() {
    "use strict";
    init_hosts();
    init_installs();
    init_records();
    init_shape();
    HASHES = record(string);
    HOST = literal(...HOSTS);
    APPROVAL = object({
      brief: string,
      parts: HASHES,
      code: optional(HASHES),
      projects: array(string),
      hosts: array(HOST),
      rules: optional(number),
      supersedes: optional(string)
    });
    CHECKS = optional(array(object({ check: string, passed: number, total: number })));
    RATE_FIELDS = { passed: number, total: number, low: number, high: number };
    VERDICT_FIELDS = {
      verdict: literal("ship", "no-ship", "incomplete"),
      environment: object({
        backend: HOST,
        cliVersions: array(string),
        models: array(string),
        resolvedModel: optional(string),
        judgeModels: array(string),
        defaultEndpoint: boolean,
        sandbox: optional(boolean),
        setup: optional(number)
      }),
      cases: array(
        object({
          id: string,
          status: literal("passed", "failed", "incomplete"),
          score: number,
          costUsd: number
        })
      ),
      passRate: string,
      everyTime: optional(string),
      baseline: optional(string),
      exam: optional(
        object({
          ...RATE_FIELDS,
          goal: number,
          attempts: number,
          seen: number,
          history: optional(
            array(
              object({ passed: nullable(number), total: nullable(number), corrected: optional(number) })
            )
          ),
          floor: optional(number),
          balanced: optional(number),
          hasOlderVotes: optional(boolean),
          isTooSmall: optional(boolean),
          modelWritten: boolean,
          judged: optional(boolean),
          calibration: optional(
            object({
              marks: number,
              agreed: number,
              tooLenient: number,
              tooHarsh: number,
              rate: number,
              low: number,
              high: number
            })
          ),
          awaitsMarks: optional(boolean),
          markedAt: optional(number),
          baselineRate: optional(number),
          unattended: optional(object({ ...RATE_FIELDS, share: object(RATE_FIELDS) })),
          flagged: optional(object(RATE_FIELDS)),
          withoutModel: optional(number),
          confusion: array(object({ expected: string, got: string, count: number })),
          checks: CHECKS,
          groups: optional(
            array(object({ column: string, value: string, passed: number, total: number, checks: CHECKS }))
          ),
          commits: optional(unknown),
          perTask: optional(unknown),
          summary: string
        })
      ),
      model: optional(string),
      findings: optional(array(object({ code: string, text: string }))),
      worseThanShipped: optional(string),
      marksUntil: optional(number)
    };
    VERDICT = object({
      ...VERDICT_FIELDS,
      reasons: array(string),
      warnings: array(string),
      fingerprint: string,
      source: string,
      judgeModel: optional(string),
      userModel: optional(string),
      isExamToCome: optional(boolean),
      at: string
    });
    RELEASE = object({ fingerprint: string });
    RESULTS = object({ at: string, results: unknown });
    INSTALL = object({
      project: optional(string),
      host: optional(HOST),
      root: optional(string),
      plugin: optional(string),
      files: HASHES
    });
    HASHED_FILE = object({ file: string, hash: string });
    RECEIPT = object({
      fingerprint: string,
      identity: string,
      at: string,
      installs: array(INSTALL),
      manuals: HASHES,
      replaced: optional(array(HASHED_FILE)),
      signature: optional(string),
      notInstalled: optional(array(string))
    });
    IMPORT = object({
      copies: HASHES,
      original: HASHED_FILE,
      skills: optional(array(object({ dir: string, files: HASHES }))),
      asOf: optional(string),
      newerHash: optional(string)
    });
  }
});

// scripts/workspace/signing.ts
function parseKeys(text) {
  const keys = text.split("\n").flatMap((line) => KEY_LINE.exec(line)?.[1] ?? []);
  return new Set(keys.map((key) => `ed25519 ${key}`));
}
function readTrustedKeys(workspace) {
  return parseKeys(readText(trustedKeysPath(workspace)) ?? "");
}
function toCanonicalJson(value) {
  return JSON.stringify(
    value,
    (_, inner) => typeof inner === "object" && inner !== null && !Array.isArray(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => a < b ? -1 : 1)) : inner
  );
}
function hasValidSignature({ signature, ...signed }) {
  const x = KEY_LINE.exec(signed.signer)?.[1];
  if (!x) return false;
  const key = crypto().createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  return crypto().verify(null, Buffer.from(toCanonicalJson(signed)), key, Buffer.from(signature, "base64url"));
}
var import_node_path14, TRUSTED_KEYS, KEY_LINE, trustedKeysPath;
var init_signing = __esm({
  "scripts/workspace/signing.ts"() {
    "use strict";
    import_node_path14 = require("node:path");
    init_files();
    init_lazy();
    init_paths();
    init_seal();
    TRUSTED_KEYS = "trusted-keys";
    KEY_LINE = /^\s*ed25519\s+([\w-]{43})(?:\s|$)/;
    trustedKeysPath = (workspace) => (0, import_node_path14.join)(workspace, AGENTS_FOLDER, TRUSTED_KEYS);
  }
});

// scripts/workspace/evidence-file.ts
function parseEvidence(text) {
  if (!text.includes(EVIDENCE_KIND)) return "foreign";
  const value = parseObject(text);
  if (Number(value?.format) > FORMAT) return "newer";
  return fits(SHAPE, value) && hasValidSignature(value) ? value : "edited";
}
function openEvidence(agent, keys) {
  const stats = ifPresent(() => (0, import_node_fs13.statSync)(evidencePath(agent), { throwIfNoEntry: false }));
  if (!stats?.isFile()) return { state: stats ? "foreign" : "missing" };
  const text = readText(evidencePath(agent)) ?? "";
  const evidence = parsed.get(text) ?? parseEvidence(text);
  parsed.set(text, evidence);
  if (typeof evidence === "string") return { state: evidence };
  if (evidence.agent !== agent.name) return { state: "copied", evidence };
  return { state: (keys ?? readTrustedKeys(agent.workspace)).has(evidence.signer) ? "trusted" : "untrusted", evidence };
}
function readTrustedEvidence(agent) {
  const opened = openEvidence(agent);
  return opened.state === "trusted" ? opened.evidence : void 0;
}
var import_node_fs13, import_node_path15, EVIDENCE, EVIDENCE_KIND, SHAPE, evidencePath, parsed;
var init_evidence_file = __esm({
  "scripts/workspace/evidence-file.ts"() {
    "use strict";
    import_node_fs13 = require("node:fs");
    import_node_path15 = require("node:path");
    init_files();
    init_local_records();
    init_records();
    init_shape();
    init_signing();
    EVIDENCE = "evidence.json";
    EVIDENCE_KIND = "agentspawn-evidence";
    SHAPE = object({
      kind: literal(EVIDENCE_KIND),
      format: number,
      agent: string,
      files: record(string),
      installs: array(INSTALL),
      installedOutside: array(string),
      outsidePlugin: optional(INSTALL),
      manuals: record(string),
      approval: APPROVAL,
      verdicts: array(object({ ...VERDICT_FIELDS, results: optional(unknown) })),
      signer: string,
      signature: string
    });
    evidencePath = (agent) => (0, import_node_path15.join)(agent.dir, EVIDENCE);
    parsed = /* @__PURE__ */ new Map();
  }
});

// scripts/workspace/evidence-records.ts
function matchFiles(agent, { files }) {
  const print = fingerprint(agent);
  const differences = listDifferences(files, hashAgentFiles(agent));
  const isOfUsed = (path) => path.startsWith("../");
  const isSameAgent = differences.every(({ path }) => path.startsWith("evals/") || isOfUsed(path));
  const hasSameUsed = differences.every(({ path }) => !isOfUsed(path) || path.includes(`/${MOCKS}/`));
  const rowFiles = listRowFiles(agent);
  const hasSameRows = differences.every(({ path }) => !rowFiles.includes(path));
  return {
    fingerprint: differences.length === 0 ? print : "",
    identity: isSameAgent && hasSameRows && hasSameUsed ? hashIdentity(agent) : "",
    source: isSameAgent ? sourceHash(agent) : ""
  };
}
function toVerdictRecord(agent, evidence, host) {
  const outcome = evidence.verdicts.find(({ environment }) => environment.backend === host);
  if (!outcome) return void 0;
  const warnings = outcome.findings?.map(({ text }) => text) ?? [];
  return { ...outcome, ...matchFiles(agent, evidence), reasons: [], warnings, at: "" };
}
function toLocalHashes(root, files) {
  const folder2 = resolveWritePath(root);
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, recorded]) => {
      const file = (0, import_node_path16.join)(root, path);
      if (!isInside(folder2, resolveWritePath((0, import_node_path16.join)(file, "..")))) return [];
      return [[path, isSameFile(recorded, hashCheckedOut(file)) && hashFile(file) || recorded]];
    })
  );
}
function toReceipt(agent, evidence, local) {
  const isCloned = (install) => !install.host && isInCheckout(agent.workspace, resolvePlace(agent, install));
  const cloned = evidence.installs.filter(isCloned).map((install) => ({ ...install, files: toLocalHashes(resolvePlace(agent, install), install.files) }));
  const outside = local?.installs.filter((install) => !isCloned(install)) ?? [];
  const present = matchFiles(agent, evidence);
  const isBehind = outside.length > 0 && local?.identity !== hashIdentity(agent);
  return {
    fingerprint: isBehind ? "" : present.fingerprint,
    identity: present.identity,
    at: "",
    installs: [...cloned, ...outside],
    manuals: toLocalHashes(agent.dir, evidence.manuals),
    replaced: local?.replaced,
    notInstalled: outside.length > 0 ? [] : evidence.installedOutside
  };
}
var import_node_path16;
var init_evidence_records = __esm({
  "scripts/workspace/evidence-records.ts"() {
    "use strict";
    import_node_path16 = require("node:path");
    init_agent();
    init_checkout();
    init_hash();
    init_installs();
    init_paths();
  }
});

// scripts/workspace/misread.ts
function isUnchecked({ setup = 0 }) {
  return setup < FIRST_CHECKED_SETUP;
}
function hidSubagentReplies(claudeVersion) {
  return claudeVersion.localeCompare(FIRST_READ_VERSION, "en", { numeric: true }) < 0;
}
function readsCalls(command) {
  return command.includes("AGENTSPAWN_TRIAL") && /\.calls\b|\bcalls\./.test(command);
}
function listUnobservedSections(agent, environment) {
  if (environment.backend !== "codex" || !isUnchecked(environment)) return [];
  const sections = (readText((0, import_node_path17.join)(agent.dir, SUITE)) ?? "").split(/^## +/m);
  return sections.filter((section) => LIMIT_ON_CALLS.test(section) || section.split("\n").some(readsCalls));
}
function isVerdictMisread(agent, { verdict, environment }) {
  const { backend, cliVersions = [] } = environment;
  if (backend === "codex") return verdict !== "no-ship" && listUnobservedSections(agent, environment).length > 0;
  if (backend !== "claude" || !isUnchecked(environment) || !cliVersions.some(hidSubagentReplies)) return false;
  return scanForm(readText((0, import_node_path17.join)(agent.dir, BRIEF)) ?? "").isSubagent;
}
var import_node_path17, FIRST_CHECKED_SETUP, FIRST_READ_VERSION, MISREAD, LIMIT_ON_CALLS;
var init_misread = __esm({
  "scripts/workspace/misread.ts"() {
    "use strict";
    import_node_path17 = require("node:path");
    init_agent();
    init_files();
    init_forms();
    FIRST_CHECKED_SETUP = 3;
    FIRST_READ_VERSION = "2.1.292";
    MISREAD = "the CLI's output was misread";
    LIMIT_ON_CALLS = /\btool\b.*`\s*(not called|called at most|called before)\b/i;
  }
});

// scripts/workspace/holder.ts
var HOLDER;
var init_holder = __esm({
  "scripts/workspace/holder.ts"() {
    "use strict";
    init_failure();
    init_files();
    init_invocation();
    init_lazy();
    init_shape();
    HOLDER = object({ pid: number, started: optional(string), command: optional(string) });
  }
});

// scripts/workspace/lock.ts
var init_lock = __esm({
  "scripts/workspace/lock.ts"() {
    "use strict";
    init_failure();
    init_files();
    init_holder();
    init_invocation();
    init_records();
    init_shape();
  }
});

// scripts/workspace/encoding.ts
function encode2(plain, isCompressed = false) {
  const packed = zlib().deflateRawSync(plain, isCompressed ? { level: 0 } : {});
  const iv = digest(packed);
  return Buffer.concat([MAGIC, iv, crypto().createCipheriv(CIPHER, KEY2, iv).update(packed)]);
}
function decode(encoded) {
  const start = MAGIC.length + DIGEST_BYTES;
  if (encoded.length <= start || !encoded.subarray(0, MAGIC.length).equals(MAGIC)) return void 0;
  const iv = encoded.subarray(MAGIC.length, start);
  const packed = crypto().createDecipheriv(CIPHER, KEY2, iv).update(encoded.subarray(start));
  return digest(packed).equals(iv) ? zlib().inflateRawSync(packed) : void 0;
}
var MAGIC, KEY2, CIPHER, DIGEST_BYTES, digest;
var init_encoding = __esm({
  "scripts/workspace/encoding.ts"() {
    "use strict";
    init_lazy();
    MAGIC = Buffer.from("\0agentspawn");
    KEY2 = Buffer.from("not a secret, but hard to glance");
    CIPHER = "aes-256-ctr";
    DIGEST_BYTES = 16;
    digest = (bytes) => crypto().createHash("sha256").update(bytes).digest().subarray(0, DIGEST_BYTES);
  }
});

// scripts/workspace/storage.ts
function readRecords(agent, storage, folder2) {
  if (storage.readRecords) return storage.readRecords(folder2);
  return storage.list(folder2).filter((file) => file.endsWith(".json")).map((file) => {
    const name = file.slice(0, -".json".length);
    return { name, data: unsealRecord(agent, `${folder2}/${name}`, String(storage.read(`${folder2}/${file}`) ?? "")) };
  });
}
function openFolder(root) {
  return {
    // Most cases have no folder of failures, and an error for each would cost more than this look.
    list: (folder2) => statIfPresent(`${root}/${folder2}`) ? listEntries(`${root}/${folder2}`).map(({ name }) => name) : [],
    listAll: (folder2) => listFiles(root, folder2),
    read: (path) => ifPresent(() => (0, import_node_fs14.readFileSync)((0, import_node_path18.join)(root, path))),
    write: (path, content) => writeAtomic((0, import_node_path18.join)(root, path), content),
    remove: (path) => (0, import_node_fs14.rmSync)((0, import_node_path18.join)(root, path), { force: true })
  };
}
function encodeStorage(storage, folder2) {
  return {
    list: (path) => storage.list(`${folder2}/${path}`),
    listAll: (path) => storage.listAll(`${folder2}/${path}`).map((file) => file.slice(folder2.length + 1)),
    read(path) {
      const encoded = storage.read(`${folder2}/${path}`);
      return encoded && decode(encoded);
    },
    write: (path, content) => storage.write(`${folder2}/${path}`, encode2(content)),
    remove: (path) => storage.remove(`${folder2}/${path}`)
  };
}
function mirrorStorage(first, second) {
  const unite = (a, b) => [.../* @__PURE__ */ new Set([...a, ...b])].sort();
  return {
    list: (folder2) => unite(first.list(folder2), second.list(folder2)),
    listAll: (folder2) => unite(first.listAll(folder2), second.listAll(folder2)),
    read: (path) => first.read(path) ?? second.read(path),
    write(path, content) {
      first.write(path, content);
      second.write(path, content);
    },
    remove(path) {
      first.remove(path);
      second.remove(path);
    }
  };
}
var import_node_fs14, import_node_path18;
var init_storage = __esm({
  "scripts/workspace/storage.ts"() {
    "use strict";
    import_node_fs14 = require("node:fs");
    import_node_path18 = require("node:path");
    init_encoding();
    init_files();
    init_records();
  }
});

// scripts/workspace/user-marks.ts
function openLog(agent, kind) {
  const own = openFolder(programPath(agent));
  const isLasting = kind !== "practice";
  return encodeStorage(isLasting ? mirrorStorage(openFolder(examStateFolder(agent.name)), own) : own, "marks");
}
function readDatedLog(agent, kind) {
  return readRecords(agent, openLog(agent, kind), kind).flatMap(({ name, data }) => {
    const entries = data === void 0 ? [] : requireShape(agent, `marks/${kind}/${name}`, data, SAVE).entries;
    return entries.map((entry) => ({ ...entry, at: Number.parseInt(name, 10) }));
  });
}
function hasJudgeChanged(agent, { marksUntil = 0 }) {
  return ["practice", "suite"].some((kind) => readDatedLog(agent, kind).some(({ at }) => at > marksUntil));
}
function readLastMarkTime(agent, kind) {
  const names = openLog(agent, kind).list(kind);
  return Math.max(0, ...names.map((name) => Number(/^\d{15}/.exec(name)?.[0] ?? 0)));
}
var SAVE;
var init_user_marks = __esm({
  "scripts/workspace/user-marks.ts"() {
    "use strict";
    init_lazy();
    init_lock();
    init_paths();
    init_records();
    init_shape();
    init_storage();
    SAVE = object({
      entries: array(
        object({
          id: string,
          trial: optional(string),
          case: optional(string),
          check: optional(string),
          row: optional(string),
          sample: optional(number),
          rate: optional(string),
          wasPassed: optional(boolean),
          place: optional(string),
          turns: optional(array(object({ prompt: string, reply: string }))),
          mark: optional(literal("good", "bad")),
          note: string
        })
      )
    });
  }
});

// scripts/workspace/evidence.ts
function checkBrief(agent, approval) {
  return { state: approval.brief === briefHash(agent) ? "approved" : "brief-edited", approval };
}
function readLocalApproval(agent) {
  const stored = readRecord(agent, "approval", APPROVAL);
  return stored.state === "verified" ? checkBrief(agent, stored.data) : { state: stored.state };
}
function isAsDelivered(agent, { files }) {
  return listDifferences(files, hashAgentFiles(agent)).length === 0;
}
function readApproval(agent) {
  const local = readLocalApproval(agent);
  const evidence = readTrustedEvidence(agent);
  if (!evidence) return local;
  const { approval } = evidence;
  const shared = checkBrief(agent, approval);
  if (!("approval" in local)) return shared;
  if (local.state !== shared.state) return local.state === "approved" ? local : shared;
  if (hashValue(local.approval.parts) === hashValue(approval.parts)) return local;
  const isNewer = local.approval.supersedes === hashValue(approval) && !isAsDelivered(agent, evidence);
  return isNewer ? local : shared;
}
function hasFailedBefore(agent, host, { approval, verdicts }) {
  const record2 = nameFailure(host, sourceHash(agent));
  if (!(0, import_node_fs15.existsSync)(recordPath(agent, record2))) return false;
  const tested = verdicts.flatMap(({ cases }) => cases.map(({ id }) => `case ${id}`));
  const isDelivered = ([label = "", hash2]) => tested.includes(label) && (approval.parts[label] ?? hash2) === hash2;
  return readVerified(agent, record2, FAILURE)?.parts?.some(isDelivered) ?? true;
}
function hasFailedHere(agent, host) {
  const last = Object(readObject(recordPath(agent, `verdicts/${host}`)).data);
  const { verdict, environment } = last;
  if (verdict !== "no-ship" || environment && isVerdictMisread(agent, { verdict, environment })) return false;
  return last.fingerprint === fingerprint(agent);
}
function readVerdict(agent, host) {
  const local = readVerified(agent, `verdicts/${host}`, VERDICT);
  const evidence = readTrustedEvidence(agent);
  if (!evidence || local?.fingerprint === fingerprint(agent)) return local;
  if (hasFailedHere(agent, host) || hasFailedBefore(agent, host, evidence)) return local;
  const shared = toVerdictRecord(agent, evidence, host);
  return shared?.fingerprint ? shared : local ?? shared;
}
function readNewerEvidence(agent) {
  const evidence = readTrustedEvidence(agent);
  return evidence && evidence.signature !== readVerified(agent, "receipt", RECEIPT)?.signature ? evidence : void 0;
}
function hasNewerMarks(agent, { exam }) {
  return exam !== void 0 && readLastMarkTime(agent, "exam") > (exam.markedAt ?? 0);
}
function readVerdictStatus(agent, host) {
  const record2 = readVerdict(agent, host);
  if (record2 && (isVerdictMisread(agent, record2) || hasJudgeChanged(agent, record2))) return "stale";
  if (record2 && hasNewerMarks(agent, record2)) return "stale";
  if (record2) return record2.fingerprint === fingerprint(agent) ? record2.verdict : "stale";
  return (0, import_node_fs15.existsSync)(recordPath(agent, `verdicts/${host}`)) ? "unverified" : null;
}
function isReleased(agent) {
  const release = readVerified(agent, "release", RELEASE);
  return release !== void 0 && release.fingerprint === fingerprint(agent);
}
function readReceipt(agent) {
  const local = readLocalReceipt(agent);
  const evidence = readNewerEvidence(agent);
  return evidence ? toReceipt(agent, evidence, local) : local;
}
function readImport(agent) {
  return readVerified(agent, "import", IMPORT);
}
function installedFiles(agent) {
  const installs = readReceipt(agent)?.installs ?? [];
  return new Map(
    installs.flatMap((install) => {
      const root = resolvePlace(agent, install);
      return Object.entries(install.files).map(([path, hash2]) => [(0, import_node_path19.join)(root, path), hash2]);
    })
  );
}
var import_node_fs15, import_node_path19, NOT_APPROVED, nameFailure, FAILURE;
var init_evidence = __esm({
  "scripts/workspace/evidence.ts"() {
    "use strict";
    import_node_fs15 = require("node:fs");
    import_node_path19 = require("node:path");
    init_agent();
    init_checkout();
    init_evidence_file();
    init_evidence_records();
    init_hash();
    init_installs();
    init_local_records();
    init_misread();
    init_paths();
    init_records();
    init_shape();
    init_store();
    init_user_marks();
    init_local_records();
    NOT_APPROVED = {
      missing: "the user has not approved its brief",
      unverified: "its approval was not signed on this machine",
      "brief-edited": "its brief was edited after the user approved it"
    };
    nameFailure = (host, source) => `no-ship/${host}-${source.slice(0, 16)}`;
    FAILURE = object({ parts: optional(array(array(string))) });
  }
});

// scripts/hooks/authorship.ts
function spellsOut(callText, name, content) {
  const supplied = new Set(listWords(`${callText} ${callText.replace(/\\+[nrt]/g, " ")}`));
  const words = [...new Set(listWords(content))];
  if (words.length < TELLING_WORDS && !callText.includes(name)) return false;
  return words.filter((word) => supplied.has(word)).length >= words.length * LEAST_SHARE;
}
function readSmallFile(file) {
  return attempt(() => {
    const stats = (0, import_node_fs16.statSync)(file);
    return stats.isFile() && stats.size <= MOST_BYTES ? readText(file) : void 0;
  });
}
function isWrittenBy(event, file, sources) {
  const content = readSmallFile(file);
  if (content === void 0) return false;
  const name = (0, import_node_path20.basename)(file);
  const named = splitWords(event.tool_input?.command ?? "").map((word) => resolveFrom(event.cwd, word)).filter((path) => path !== file);
  const scripts = named.flatMap((path) => SCRIPT.test(path) && (0, import_node_path20.basename)(path) !== name ? readSmallFile(path) ?? [] : []).filter((text) => text !== content && text.includes(name));
  const inputs = named.flatMap((path) => sources.includes(path) ? readSmallFile(path) ?? [] : []);
  return spellsOut([describeCall(event), ...scripts, ...inputs].join("\n"), name, content);
}
function isCopy(file, original) {
  const compare = () => {
    const { size } = (0, import_node_fs16.statSync)(file);
    return size > 0 && size === (0, import_node_fs16.statSync)(original).size && (0, import_node_fs16.readFileSync)(file).equals((0, import_node_fs16.readFileSync)(original));
  };
  return file !== original && attempt(compare) === true;
}
var import_node_fs16, import_node_path20, SCRIPT, MOST_BYTES, LEAST_SHARE, TELLING_WORDS, listWords;
var init_authorship = __esm({
  "scripts/hooks/authorship.ts"() {
    "use strict";
    import_node_fs16 = require("node:fs");
    import_node_path20 = require("node:path");
    init_files();
    init_paths();
    init_call_text();
    init_protocol();
    SCRIPT = /\.(sh|bash|zsh|ps1|py|rb|pl|[cm]?[jt]s)$/;
    MOST_BYTES = 1e6;
    LEAST_SHARE = 0.8;
    TELLING_WORDS = 8;
    listWords = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  }
});

// scripts/hooks/children.ts
function git(cwd, ...args) {
  const { status, stdout } = childProcess().spawnSync("git", args, { cwd, encoding: "utf8", timeout: 1e4 });
  return status === 0 ? stdout.trim() : void 0;
}
var init_children = __esm({
  "scripts/hooks/children.ts"() {
    "use strict";
    init_lazy();
  }
});

// scripts/hooks/inventory.ts
var DRAFT_FOLDERS;
var init_inventory = __esm({
  "scripts/hooks/inventory.ts"() {
    "use strict";
    init_files();
    init_paths();
    init_call_text();
    DRAFT_FOLDERS = ["notes", `${PROGRAM_FOLDER}/held`];
  }
});

// scripts/hooks/origin.ts
function isBornSince(stats, since) {
  return (stats.birthtimeMs || stats.mtimeMs) >= since;
}
function wasInGit(file, { size }, since) {
  const dir = (0, import_node_path21.dirname)(file);
  if (size === 0) return Boolean(git(dir, "--literal-pathspecs", "ls-files", "--", (0, import_node_path21.basename)(file)));
  const id = git(dir, "hash-object", "--", file);
  if (!id || git(dir, "cat-file", "-e", id) === void 0) return false;
  const loose = git(dir, "rev-parse", "--git-path", `objects/${id.slice(0, 2)}/${id.slice(2)}`);
  const stats = loose ? readStats((0, import_node_path21.resolve)(dir, loose)) : void 0;
  return !stats || !isBornSince(stats, since);
}
function listWork(agent) {
  const theirs = /* @__PURE__ */ new Set([...Object.values(readImport(agent)?.copies ?? {}), ...installedFiles(agent).values()]);
  return [...sourceFiles(agent), ...listFiles(agent.dir, "notes")].map((path) => (0, import_node_path21.join)(agent.dir, path)).filter((file) => theirs.size === 0 || !theirs.has(hashFile(file) ?? ""));
}
function findDraft({ workspace, before }, { agent }, { ino, dev }) {
  const root = (0, import_node_path21.join)(workspace, AGENTS_FOLDER);
  if (readStats(`${root}/`)?.dev !== dev) return void 0;
  for (const [name, inodes] of Object.entries(before?.agents?.files ?? {})) {
    const path = Object.keys(inodes).find((candidate) => inodes[candidate] === ino);
    if (path && (!agent || DRAFT_FOLDERS.some((folder2) => path.startsWith(`${folder2}/`))))
      return (0, import_node_path21.join)(root, name, path);
  }
  return void 0;
}
function linksToWork({ workspace, event }, { file, agent }) {
  const isOurs = isInside(resolveWritePath((0, import_node_path21.join)(workspace, AGENTS_FOLDER)), resolveWritePath(file));
  return isOurs && (!agent || describeCall(event).includes((0, import_node_path21.basename)(file)));
}
function isInstalledWork({ workspace, event }, file) {
  const mentions = listMentions(event);
  const work = listAgents(workspace).filter(({ name }) => mentions.has(name) || (0, import_node_path21.basename)(file) === `${name}.md`).flatMap(listWork);
  const held = mentions.has("held") ? listHeld(workspace).map(({ heldAt }) => heldAt) : [];
  return [...work, ...held].some((original) => isCopy(file, original)) || isWrittenBy(event, file, work);
}
function isCopyWithin({ event, before }, agent, file) {
  const mentions = listMentions(event);
  return Object.keys(before?.agents?.files[agent.name] ?? {}).filter((path) => path.split("/").some((step) => mentions.has(step))).some((path) => isCopy(file, (0, import_node_path21.join)(agent.dir, path)));
}
function isMade(call, created, stats) {
  const { file, agent } = created;
  if (stats.isSymbolicLink()) return linksToWork(call, created);
  return agent ? isCopyWithin(call, agent, file) || isWrittenBy(call.event, file, []) : isInstalledWork(call, file);
}
function traceOrigin(call, created) {
  const { since } = call;
  const stats = (0, import_node_fs17.lstatSync)(created.file, { throwIfNoEntry: false });
  if (!stats || !created.isPathNew) return { kind: "unknown" };
  if (isBornSince(stats, since)) {
    return { kind: isMade(call, created, stats) && !wasInGit(created.file, stats, since) ? "made" : "unknown" };
  }
  const from = findDraft(call, created, stats);
  return from && (readStats(from)?.ino ?? stats.ino) === stats.ino ? { kind: "draft", from } : { kind: "unknown" };
}
var import_node_fs17, import_node_path21;
var init_origin = __esm({
  "scripts/hooks/origin.ts"() {
    "use strict";
    import_node_fs17 = require("node:fs");
    import_node_path21 = require("node:path");
    init_agent();
    init_evidence();
    init_files();
    init_hash();
    init_held();
    init_paths();
    init_authorship();
    init_call_text();
    init_children();
    init_created_files();
    init_inventory();
  }
});

// scripts/workspace/budget.ts
function userAgentsFolder() {
  return (0, import_node_path22.join)(claudeFolder(), "agents");
}
function countUserAgents() {
  return listFiles(userAgentsFolder()).filter((path) => path.endsWith(".md")).length;
}
function budgetForAnother(present = countUserAgents()) {
  if (present < WARN_AT) return { state: "free" };
  const found = `${present} user-level agents are already in ${userAgentsFolder()}, and each one's description loads into every conversation.`;
  return present < REFUSE_AT ? { state: "warn", message: `${found} The limit is ${REFUSE_AT}; a project agent costs nothing elsewhere.` } : { state: "full", message: `${found} That is the limit: remove one, or make this a project agent.` };
}
var import_node_path22, WARN_AT, REFUSE_AT;
var init_budget = __esm({
  "scripts/workspace/budget.ts"() {
    "use strict";
    import_node_path22 = require("node:path");
    init_files();
    init_paths();
    WARN_AT = 5;
    REFUSE_AT = 10;
  }
});

// scripts/hooks/installs.ts
function installAt(path) {
  const [, host, ...found] = ANY_HOST.exec(path.replaceAll("\\", "/")) ?? [];
  const home2 = ["agents", "skills"].flatMap((kind2) => {
    const folder2 = (0, import_node_path23.join)(claudeFolder(), kind2);
    const steps2 = stepsBelow(folder2, path) ?? stepsBelow(resolveWritePath(folder2), path);
    return steps2?.length ? [kind2, steps2.join("/")] : [];
  });
  const [kind, rest] = (home2.length > 0 ? home2 : found).map((part) => part.toLowerCase());
  if (!rest) return void 0;
  const steps = rest.split("/");
  return {
    isClaude: home2.length > 0 || host?.toLowerCase() === "claude",
    isSkill: kind === "skills",
    isUserAgent: home2[0] === "agents" && rest.endsWith(".md"),
    name: (kind === "agents" ? steps.at(-1)?.replace(/\.\w+$/, "") : steps[0]) ?? ""
  };
}
function decideInstall(context, path, userAgents) {
  const install = context.isActive ? installAt(path) : void 0;
  if (!install) return {};
  const budget = install.isUserAgent ? budgetForAnother(userAgents) : void 0;
  if (budget?.state === "full") return { refusal: budget.message };
  const owner = listAgents(context.workspace).find(({ name }) => `${install.name}-`.startsWith(`${name}-`));
  const isInPack = [context.workspace, resolveWritePath(context.workspace)].some((pack) => stepsBelow(pack, path));
  if (owner || install.isClaude && !context.isPlugin && !isInPack) {
    const step = owner ? `\`agentspawn status ${owner.name}\` gives the next step.` : "Start with `agentspawn new <name>`.";
    return {
      refusal: `${path} would install ${install.isSkill ? "a skill" : "an agent"} by hand. \`agentspawn deliver\` installs one, once it has passed its evals and the user has typed /deliver. ${step}`
    };
  }
  return budget?.state === "warn" ? { forUser: budget.message } : {};
}
var import_node_path23, ANY_HOST;
var init_installs2 = __esm({
  "scripts/hooks/installs.ts"() {
    "use strict";
    import_node_path23 = require("node:path");
    init_agent();
    init_budget();
    init_paths();
    init_context();
    ANY_HOST = /(?:^|\/)\.(claude|codex|gemini|cursor|agents)\/(agents|skills)\/(.+)$/i;
  }
});

// scripts/workspace/phase.ts
function isWritten(agent, path) {
  return readText((0, import_node_path24.join)(agent.dir, path))?.includes(SLOT) === false;
}
function beforeApproval(agent, why) {
  if (isWritten(agent, BRIEF) && isWritten(agent, SUITE)) {
    return { phase: "design", next: `Show the brief; the user types /build ${agent.name} (${why}).`, awaits: "build" };
  }
  const [phase, note] = NOTES.find(([, path]) => !isWritten(agent, path)) ?? ["design", `${BRIEF} and ${SUITE}`];
  const skill = (0, import_node_fs18.existsSync)(recordPath(agent, "import")) ? "audit" : phase;
  return { phase, next: `Use the ${skill} skill and fill in ${note}.` };
}
function validateStep(agent, host, status) {
  const command = `\`agentspawn validate ${agent.name}${host === "claude" ? "" : ` --backend ${host}`}\``;
  if (status === null) return `It has no run on ${host} yet: run ${command}.`;
  const last = readVerdict(agent, host);
  if (last && isVerdictMisread(agent, last)) return `In the last run ${MISREAD}: run ${command}.`;
  if (last && hasJudgeChanged(agent, last))
    return `The user has taught or overruled the judge since the last run: run ${command}.`;
  if (last && hasNewerMarks(agent, last)) return `The user has marked replies since the last run: run ${command}.`;
  if (status === "incomplete" && last?.exam?.awaitsMarks)
    return `Its verdict waits for the user's marks: they run \`agentspawn review ${agent.name}\`. Then run ${command}.`;
  const used = listUsedAgents(agent).map(({ name }) => name);
  const where = used.length > 0 ? `, here or in ${used.join(" or ")}` : "";
  return {
    stale: `Files changed since the last run${where}: run ${command}.`,
    unverified: `The results were not signed on this machine: run ${command}.`,
    incomplete: `The last run is incomplete: run ${command} to finish it.`,
    "no-ship": `It failed its evals: fix the agent, then run ${command}.`
  }[status];
}
function readProgress(agent) {
  const approved = readApproval(agent);
  if (approved.state !== "approved") return beforeApproval(agent, NOT_APPROVED[approved.state]);
  const { definition, sourceWording } = readSourceForm(agent);
  if (!isWritten(agent, definition)) {
    const verb = (0, import_node_fs18.existsSync)((0, import_node_path24.join)(agent.dir, definition)) ? "Finish" : "Write";
    return {
      phase: "build",
      next: `${verb} ${sourceWording}, then run \`agentspawn lint ${agent.name}\`.`
    };
  }
  for (const host of approved.approval.hosts) {
    const status = readVerdictStatus(agent, host);
    if (status !== "ship") return { phase: "validate", next: validateStep(agent, host, status) };
  }
  const receipt = readReceipt(agent);
  if (receipt?.fingerprint === fingerprint(agent)) {
    const [place] = receipt.notInstalled ?? [];
    const install = `Cloning does not install it in ${place}. For that, the user types /deliver ${agent.name}.`;
    return { phase: "delivered", next: place ? install : "Nothing: it is installed." };
  }
  if (isReleased(agent)) return { phase: "deliver", next: `Run \`agentspawn deliver ${agent.name}\`.` };
  return { phase: "deliver", next: `Show the results; the user types /deliver ${agent.name}.`, awaits: "deliver" };
}
var import_node_fs18, import_node_path24, NOTES;
var init_phase = __esm({
  "scripts/workspace/phase.ts"() {
    "use strict";
    import_node_fs18 = require("node:fs");
    import_node_path24 = require("node:path");
    init_agent();
    init_evidence();
    init_files();
    init_misread();
    init_records();
    init_user_marks();
    NOTES = [
      ["classify", "notes/classification.md"],
      ["interview", "notes/interview.md"],
      ["research", "notes/research.md"]
    ];
  }
});

// scripts/workspace/uninstalled.ts
var UNINSTALLED, SHAPE2;
var init_uninstalled = __esm({
  "scripts/workspace/uninstalled.ts"() {
    "use strict";
    init_agent();
    init_files();
    init_paths();
    init_records();
    init_shape();
    UNINSTALLED = ".uninstalled";
    SHAPE2 = object({
      evidence: string,
      givenBack: array(string),
      signer: optional(string),
      signature: optional(string)
    });
  }
});

// scripts/hooks/approved.ts
function approvalState(agent) {
  const pass = (0, import_node_path25.join)(stateFolder(), "verified", agent.name);
  const files = [
    recordPath(agent, "approval"),
    (0, import_node_path25.join)(agent.dir, BRIEF),
    evidencePath(agent),
    trustedKeysPath(agent.workspace)
  ];
  const evidence = JSON.stringify(
    files.map((file) => ifPresent(() => (0, import_node_fs19.statSync)(file, { throwIfNoEntry: false }))?.isFile() && readText(file))
  );
  if (readText(pass) === evidence) return "approved";
  const { state } = readApproval(agent);
  if (state === "approved") writeAtomic(pass, evidence, 384);
  return state;
}
var import_node_fs19, import_node_path25;
var init_approved = __esm({
  "scripts/hooks/approved.ts"() {
    "use strict";
    import_node_fs19 = require("node:fs");
    import_node_path25 = require("node:path");
    init_agent();
    init_evidence();
    init_evidence_file();
    init_files();
    init_paths();
    init_records();
    init_signing();
  }
});

// scripts/hooks/zones.ts
function isLooseFileAllowed(name) {
  return ["memory.md", ".gitkeep", ".gitignore", ".gitattributes"].includes(name.toLowerCase());
}
function isEvidenceFile(steps) {
  if (steps[0]?.toLowerCase() === UNINSTALLED) return true;
  return steps.at(-1)?.toLowerCase() === [TRUSTED_KEYS, EVIDENCE][steps.length - 1];
}
function sourceGate(agent) {
  const state = approvalState(agent);
  if (state === "approved") return void 0;
  if (!(0, import_node_fs20.existsSync)((0, import_node_path26.join)(agent.dir, BRIEF))) {
    return `${agent.name} has no brief, so its agent files cannot be written yet. Run \`agentspawn new ${agent.name}\`, write the brief and suite, then ask the user to type /build ${agent.name}.`;
  }
  return `Agent files of ${agent.name} cannot be edited yet: ${NOT_APPROVED[state]}. Finish the brief and suite, show them, and ask the user to type /build ${agent.name}.`;
}
function whyClosed(agent, steps, existed) {
  switch (findZone(steps)) {
    case "open":
      return void 0;
    case "program":
      return PROGRAM_ONLY;
    case "source":
      return sourceGate(agent);
    case "manual":
      if (existed && readReceipt(agent) || isReleased(agent)) return void 0;
      return `${steps[0]} is part of the delivery, which the user starts by typing /deliver ${agent.name}. Next: ${readProgress(agent).next}`;
    case "install":
      if (readReceipt(agent)?.installs.some(({ root }) => root === ".")) return void 0;
      return `${steps[0]} would put ${agent.name} to work, which only \`agentspawn deliver\` does. Its source is ${readSourceForm(agent).sourceWording}. Next: ${readProgress(agent).next}`;
  }
}
var import_node_fs20, import_node_path26, LOOSE_FILE, PROGRAM_ONLY;
var init_zones = __esm({
  "scripts/hooks/zones.ts"() {
    "use strict";
    import_node_fs20 = require("node:fs");
    import_node_path26 = require("node:path");
    init_agent();
    init_evidence();
    init_evidence_file();
    init_phase();
    init_signing();
    init_uninstalled();
    init_approved();
    init_zone_table();
    LOOSE_FILE = "Only MEMORY.md belongs directly in generated-agents/. Run `agentspawn new <name>`, and work in that folder.";
    PROGRAM_ONLY = "Only agentspawn writes its records, and one that anybody else wrote is ignored. `agentspawn status` gives the next step.";
  }
});

// scripts/hooks/violations.ts
function isImported(agent, path) {
  const copy = readImport(agent)?.copies[path];
  return copy !== void 0 && copy === hashFile((0, import_node_path27.join)(agent.dir, path));
}
function checkWorkspaceFile({ workspace, before }, [name = "", ...steps]) {
  if (isEvidenceFile([name, ...steps])) return [];
  const file = (0, import_node_path27.join)(workspace, AGENTS_FOLDER, name, ...steps);
  const inventory = before?.agents;
  const isNameNew = inventory !== void 0 && !inventory.names.includes(name);
  if (steps.length === 0) {
    const isFine = isLooseFileAllowed(name) || inventory?.names.includes(name);
    return isFine ? [] : [{ file, isPathNew: isNameNew, heldAs: name, why: LOOSE_FILE }];
  }
  const agent = agentAt(workspace, name);
  const path = steps.join("/");
  const listed = inventory?.files[name];
  if (listed && Object.hasOwn(listed, path)) return [];
  const why = whyClosed(agent, steps, readReceipt(agent)?.manuals[path] !== void 0);
  if (!why || isImported(agent, path)) return [];
  return [{ file, agent, isPathNew: isNameNew || listed !== void 0, heldAs: path, why }];
}
function expandFolder(install) {
  if (!readStats(install.file)?.isDirectory()) return [install];
  return listFiles(install.file).map((path) => ({ ...install, file: (0, import_node_path27.join)(install.file, path) }));
}
function checkInstalls(context, installs) {
  const outside = installs.filter(({ file }) => !isInside((0, import_node_path27.join)(context.workspace, AGENTS_FOLDER), file));
  if (outside.length === 0) return { violations: [] };
  const receipts = listAgents(context.workspace).flatMap((agent) => [...installedFiles(agent)]);
  const delivered = new Map(receipts.map(([file, hash2]) => [resolveWritePath(file), hash2]));
  const byHand = outside.flatMap(expandFolder).filter(({ file }) => {
    const hash2 = delivered.get(resolveWritePath(file));
    return hash2 === void 0 || hash2 !== attempt(() => hashFile(file));
  });
  const isUserAgent = ({ file }) => isInside(userAgentsFolder(), file) && file.endsWith(".md");
  let userAgents = countUserAgents() - byHand.filter(isUserAgent).length;
  let warning;
  const violations = byHand.flatMap((install) => {
    const { refusal, forUser } = decideInstall(context, install.file, userAgents);
    if (refusal) return [{ ...install, heldAs: install.file.replace(/^(\w):/, "$1"), why: refusal }];
    if (isUserAgent(install)) userAgents++;
    warning = forUser ?? warning;
    return [];
  });
  return { violations, warning };
}
var import_node_path27;
var init_violations = __esm({
  "scripts/hooks/violations.ts"() {
    "use strict";
    import_node_path27 = require("node:path");
    init_agent();
    init_budget();
    init_evidence();
    init_files();
    init_hash();
    init_paths();
    init_created_files();
    init_installs2();
    init_protocol();
    init_zones();
  }
});

// scripts/hooks/hold.ts
var hold_exports = {};
__export(hold_exports, {
  holdForbidden: () => holdForbidden
});
function removeNewEmptyFolders(file, since) {
  for (const folder2 of foldersUpFrom((0, import_node_path28.dirname)(file))) {
    const stats = readStats(folder2);
    if (!stats || !isBornSince(stats, since)) return;
    attempt(() => (0, import_node_fs21.rmdirSync)(folder2));
  }
}
function setAside({ workspace, since }, { file, agent, heldAs }, origin, stamp) {
  const heldAt = agent ? programPath(agent, "held", stamp, heldAs) : storePath(workspace, "held", stamp, heldAs);
  ifPresent(() => {
    copyToNewPath(file, heldAt);
    if (origin.kind !== "draft") return;
    (0, import_node_fs21.mkdirSync)((0, import_node_path28.dirname)(origin.from), { recursive: true });
    (0, import_node_fs21.renameSync)(file, origin.from);
  });
  (0, import_node_fs21.rmSync)(file, { force: true });
  removeNewEmptyFolders(file, since);
  const moved = `${file} is now ${(0, import_node_path28.relative)(workspace, heldAt)}`;
  return origin.kind === "draft" ? `${moved}, and the original is back at ${(0, import_node_path28.relative)(workspace, origin.from)}` : moved;
}
function describe(heading, lines) {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return lines.length > 0 ? [heading, bullets([...lines.slice(0, MOST_LISTED), ...more])] : [];
}
function holdForbidden(context, call, createdFiles, installs) {
  const { violations: byHand, warning } = checkInstalls(context, installs);
  const violations = [...createdFiles.flatMap((steps) => checkWorkspaceFile(call, steps)), ...byHand];
  if (violations.length === 0) return { forUser: warning };
  const traced = violations.map((violation) => ({ violation, origin: traceOrigin(call, violation) }));
  const held = traced.filter(({ origin }) => origin.kind !== "unknown");
  const left = traced.filter(({ origin }) => origin.kind === "unknown").map(({ violation }) => violation.file);
  const stamp = `${(/* @__PURE__ */ new Date()).toISOString().replaceAll(":", "-")}-${process.pid}`;
  const moves = held.map(({ violation, origin }) => setAside(call, violation, origin, stamp));
  const notice = [...describe(HELD, moves), ...describe(LEFT, left)];
  const reasons = new Set(held.slice(0, MOST_LISTED).map(({ violation }) => violation.why));
  const advice = left.length > 0 ? [LEFT_ADVICE] : [];
  return { forUser: notice.join("\n"), forModel: [...notice, ...advice, ...reasons].join("\n") };
}
var import_node_fs21, import_node_path28, MOST_LISTED, HELD, LEFT, LEFT_ADVICE;
var init_hold = __esm({
  "scripts/hooks/hold.ts"() {
    "use strict";
    import_node_fs21 = require("node:fs");
    import_node_path28 = require("node:path");
    init_files();
    init_held();
    init_paths();
    init_records();
    init_store();
    init_text();
    init_created_files();
    init_origin();
    init_protocol();
    init_violations();
    MOST_LISTED = 10;
    HELD = "That call created files that a gate forbids, so agentspawn moved them aside. `agentspawn restore` lists them and puts them back:";
    LEFT = "These files appeared where a gate forbids writing. They may be the user's own, so agentspawn left them in place. That approves and delivers nothing:";
    LEFT_ADVICE = "If you made them to get past a gate, tell the user, and take the next step of `agentspawn status`.";
  }
});

// scripts/hooks/events/after-shell.ts
init_context();
init_protocol();

// scripts/hooks/scan.ts
var import_node_path29 = require("node:path");

// scripts/workspace/shell-calls.ts
var import_node_fs5 = require("node:fs");
var import_node_path5 = require("node:path");
init_files();
init_paths();
init_records();
init_shape();
var ABANDONED_MS = 2 * 60 * 60 * 1e3;
var SHELL_CALL = object({
  caller: number,
  installed: record(array(string)),
  cwd: optional(string),
  agents: optional(object({ names: array(string), files: record(record(number)) }))
});
var folder = () => (0, import_node_path5.join)(stateFolder(), "shell-calls");
var noteFile = (id) => (0, import_node_path5.join)(folder(), encodeURIComponent(id));
function readNote(file) {
  const startedAt = ifPresent(() => (0, import_node_fs5.statSync)(file).mtimeMs);
  const call = readJson(file, SHELL_CALL);
  return startedAt === void 0 || !call ? void 0 : { ...call, startedAt };
}
function endShellCall(id) {
  const note = readNote(noteFile(id));
  ifPresent(() => (0, import_node_fs5.unlinkSync)(noteFile(id)));
  return note;
}

// scripts/hooks/scan.ts
init_created_files();

// scripts/hooks/installed.ts
var import_node_fs9 = require("node:fs");
var import_node_path10 = require("node:path");
init_files();
init_paths();
init_store();
init_call_text();
var MOST_HINTS = 40;
function hintedFolders(cwd, command) {
  return splitWords(command).filter((word, index, words) => word.includes("/") || words[index - 1] === "cd").slice(0, MOST_HINTS).map((word) => resolveFrom(cwd, word.replace(/(^|\/)\.claude(\/.*)?$/, "$1")));
}
function listOtherHostFolders(projects, cwd, command) {
  const names = [".codex", ".gemini", ".agents"].filter((name) => command.includes(name));
  return names.flatMap((name) => {
    const spelled = splitWords(command).flatMap(
      (word) => word.includes(name) ? resolveFrom(cwd, word.split(name)[0] ?? "") : []
    );
    return [resolveFrom(cwd, "~"), ...projects, ...spelled.slice(0, MOST_HINTS)].map((folder2) => (0, import_node_path10.join)(folder2, name));
  });
}
function watchedFolders({ workspace }, { cwd, tool_input }) {
  const projects = [workspace, cwd, ...notedProjects(workspace), ...hintedFolders(cwd, tool_input?.command ?? "")];
  const others = listOtherHostFolders(projects, cwd, tool_input?.command ?? "");
  return [.../* @__PURE__ */ new Set([claudeFolder(), ...projects.map((project) => (0, import_node_path10.join)(project, ".claude")), ...others])];
}
function installedIn(folder2) {
  if (!(0, import_node_fs9.existsSync)(folder2)) return [];
  const skills = listEntries((0, import_node_path10.join)(folder2, "skills")).flatMap((skill) => {
    const path = `skills/${skill.name}`;
    return skill.isDirectory() ? listEntries((0, import_node_path10.join)(folder2, path)).map(({ name }) => `${path}/${name}`) : [path];
  });
  return [...listFiles(folder2, "agents"), ...skills];
}

// scripts/hooks/own-command.ts
function ownCommandIn({ tool_input }) {
  return /^agentspawn (\w+)[\w @%+:,./=-]*( 2>&1)?$/.exec(tool_input?.command?.trim() ?? "")?.[1];
}

// scripts/hooks/scan.ts
var DELAY_MS = { usual: 100, longest: 2e3 };
function estimateStart(event, notedAt) {
  const reckoned = Date.now() - process.uptime() * 1e3 - (event.duration_ms ?? 0);
  return notedAt === void 0 ? reckoned - DELAY_MS.usual : Math.max(notedAt, reckoned - DELAY_MS.longest);
}
function newInstalls(context, event, call, since) {
  const folders = /* @__PURE__ */ new Set([...Object.keys(call?.installed ?? {}), ...watchedFolders(context, event)]);
  return [...folders].flatMap((folder2) => {
    const before = call?.installed[folder2];
    return installedIn(folder2).filter((path) => before ? !before.includes(path) : isCreatedSince((0, import_node_path29.join)(folder2, path), since)).map((path) => ({ file: (0, import_node_path29.join)(folder2, path), isPathNew: before !== void 0 }));
  });
}
async function scan(context, event) {
  if (!context.isActive) return {};
  const call = endShellCall(event.tool_use_id ?? "");
  if (ownCommandIn(event)) return {};
  const since = estimateStart(event, call?.startedAt);
  const asBegun = { ...event, cwd: call?.cwd ?? event.cwd };
  const createdFiles = findCreatedFiles(context.workspace, since);
  const installs = newInstalls(context, event, call, since);
  if (createdFiles.length === 0 && installs.length === 0) return {};
  const ended = { workspace: context.workspace, event: asBegun, since, before: call };
  return (await Promise.resolve().then(() => (init_hold(), hold_exports))).holdForbidden(context, ended, createdFiles, installs);
}

// scripts/hooks/events/after-shell.ts
failClosed((event) => scan(readHookContext(event), event));
