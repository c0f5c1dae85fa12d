#!/usr/bin/env node
// @generated from scripts/hooks/events/typed-command.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");

// scripts/workspace/lazy.ts
var crypto = () => require("node:crypto");
var os = () => require("node:os");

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

// scripts/workspace/files.ts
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
  return ifPresent(() => toText((0, import_node_fs.readFileSync)(file)));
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

// scripts/workspace/paths.ts
var AGENTS_FOLDER = "generated-agents";
var PROGRAM_FOLDER = ".agentspawn";
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path2.resolve)(__dirname, "../..");
var home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
function findWorkspace(start) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path2.join)(start, AGENTS_FOLDER))) return start;
  return (0, import_node_path2.dirname)(start) === start ? void 0 : findWorkspace((0, import_node_path2.dirname)(start));
}
function stateFolder() {
  return (0, import_node_path2.join)(process.env.XDG_STATE_HOME || (0, import_node_path2.join)(home(), ".local", "state"), "agentspawn");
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

// scripts/hooks/context.ts
function readHookContext(event) {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== void 0 };
}

// scripts/hooks/protocol.ts
var import_node_fs3 = require("node:fs");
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

// scripts/hooks/typed.ts
var import_node_child_process2 = require("node:child_process");
var import_node_path12 = require("node:path");

// scripts/workspace/agent.ts
var import_node_path4 = require("node:path");

// scripts/workspace/hosts.ts
var import_node_path3 = require("node:path");
var HOSTS = ["claude", "codex", "gemini", "cursor"];
function hostFolder(host, env = process.env) {
  const { CODEX_HOME, GEMINI_CLI_HOME } = env;
  const home2 = resolveFrom(".", "~");
  return {
    claude: claudeFolder(),
    codex: CODEX_HOME ? (0, import_node_path3.resolve)(CODEX_HOME) : (0, import_node_path3.resolve)(home2, ".codex"),
    gemini: (0, import_node_path3.resolve)(GEMINI_CLI_HOME || home2, ".gemini"),
    cursor: (0, import_node_path3.resolve)(home2, ".cursor")
  }[host];
}

// scripts/workspace/forms.ts
var AGENT = {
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
var FORMS = {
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
var SOURCE_FORMS = [FORMS.skill, FORMS.subagent, FORMS.instructions];

// scripts/workspace/hash.ts
function hash(content) {
  return crypto().hash?.("sha256", content) ?? hashBlocks([content]);
}
function hashBlocks(blocks) {
  const digest = crypto().createHash("sha256");
  for (const block of blocks) digest.update(block);
  return digest.digest("hex");
}
function hashValue(value) {
  return hash(JSON.stringify(value));
}

// scripts/workspace/agent.ts
var DEFINITION = FORMS.subagent.definition;
function agentAt(workspace, name) {
  return { name, workspace, dir: (0, import_node_path4.join)(workspace, AGENTS_FOLDER, name) };
}

// scripts/workspace/conversation.ts
var import_node_child_process = require("node:child_process");

// scripts/workspace/marks.ts
var SHELL_MARK = "AGENTSPAWN_IN_CONVERSATION";

// scripts/workspace/shell-calls.ts
var import_node_fs5 = require("node:fs");
var import_node_path7 = require("node:path");

// scripts/workspace/records.ts
var import_node_path6 = require("node:path");

// scripts/workspace/seal.ts
var import_node_fs4 = require("node:fs");
var import_node_path5 = require("node:path");
var keyFile = () => (0, import_node_path5.join)(stateFolder(), "key");
var known;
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
function readOrCreateSecret(file, generate) {
  if ((0, import_node_fs4.existsSync)(file)) return (0, import_node_fs4.readFileSync)(file);
  const draft = `${file}.${process.pid}`;
  writeAtomic(draft, generate(), 384);
  try {
    (0, import_node_fs4.linkSync)(draft, file);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  } finally {
    (0, import_node_fs4.rmSync)(draft);
  }
  return (0, import_node_fs4.readFileSync)(file);
}
var createKey = () => readOrCreateSecret(keyFile(), () => crypto().randomBytes(32).toString("hex"));
function computeSeal(value) {
  return sign(readSharedKey() ?? readKey() ?? createKey(), value);
}
function isSealed(value, seal) {
  return [readSharedKey(), readKey()].some((key) => key && sign(key, value) === seal);
}

// scripts/workspace/text.ts
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
}
function bullets(items) {
  return items.map((item) => `- ${item}`).join("\n");
}

// scripts/workspace/shape.ts
var isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
var mismatch = (expected, found) => ({ path: [], expected, found });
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
var string = leaf("text", (value) => typeof value === "string");
var number = leaf("a number", (value) => typeof value === "number");
var boolean = leaf("true or false", (value) => typeof value === "boolean");
var unknown = leaf("anything", () => true);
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

// scripts/workspace/records.ts
var FORMAT = 1;
function programPath(agent, ...parts) {
  return (0, import_node_path6.join)(agent.dir, PROGRAM_FOLDER, ...parts);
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
function readJson(file, shape) {
  const value = parseObject(readText(file) ?? "");
  return fits(shape, value) ? value : void 0;
}
function sealRecord(agent, record2, data) {
  const content = { format: FORMAT, agent: agent.name, record: record2, data };
  return `${JSON.stringify({ ...content, seal: computeSeal(content) }, null, 2)}
`;
}
function writeRecord(agent, record2, data) {
  writeAtomic(recordPath(agent, record2), sealRecord(agent, record2, data));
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

// scripts/workspace/shell-calls.ts
var ABANDONED_MS = 2 * 60 * 60 * 1e3;
var SHELL_CALL = object({
  caller: number,
  installed: record(array(string)),
  cwd: optional(string),
  agents: optional(object({ names: array(string), files: record(record(number)) }))
});
var folder = () => (0, import_node_path7.join)(stateFolder(), "shell-calls");
function readNote(file) {
  const startedAt = ifPresent(() => (0, import_node_fs5.statSync)(file).mtimeMs);
  const call = readJson(file, SHELL_CALL);
  return startedAt === void 0 || !call ? void 0 : { ...call, startedAt };
}
function callersInShell() {
  return listEntries(folder()).flatMap(({ name }) => {
    const note = readNote((0, import_node_path7.join)(folder(), name));
    if (note && Date.now() - note.startedAt < ABANDONED_MS) return [note.caller];
    ifPresent(() => (0, import_node_fs5.unlinkSync)((0, import_node_path7.join)(folder(), name)));
    return [];
  });
}

// scripts/workspace/conversation.ts
function toProcess(row) {
  const [pid, parent, ...command] = row.trim().split(/\s+/);
  return { pid: Number(pid), parent: Number(parent), command: command.join(" ") };
}
function listAncestors(pid) {
  const { stdout } = (0, import_node_child_process.spawnSync)("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "args="], {
    encoding: "utf8",
    maxBuffer: 2 ** 28
  });
  const processes = new Map(
    (stdout ?? "").split("\n").map(toProcess).map((row) => [row.pid, row])
  );
  const findParent = (child) => child && processes.get(child.parent);
  const ancestors = [];
  for (let at = findParent(processes.get(pid)); at && !ancestors.includes(at); at = findParent(at)) ancestors.push(at);
  return ancestors;
}
function startedByModel(pid) {
  if (process.env[SHELL_MARK]) return true;
  const callers = callersInShell();
  return callers.length > 0 && listAncestors(pid).some((ancestor) => callers.includes(ancestor.pid));
}

// scripts/workspace/evidence-file.ts
var import_node_fs7 = require("node:fs");
var import_node_path10 = require("node:path");

// scripts/workspace/installs.ts
var import_node_fs6 = require("node:fs");
var import_node_path8 = require("node:path");
function resolvePlace(agent, { project, host }) {
  if (host) return hostFolder(host);
  return project === void 0 ? agent.dir : resolveWritePath(resolveFrom(agent.workspace, project));
}
function placeProject(agent, project) {
  const workspace = resolveWritePath(agent.workspace);
  const folder2 = resolvePlace(agent, { project });
  return { project: isInside(workspace, folder2) ? (0, import_node_path8.relative)(workspace, folder2) || "." : project };
}
function findOtherCheckout(agent, folder2) {
  const workspace = findWorkspace(resolveWritePath(folder2));
  if (!workspace || workspace === resolveWritePath(agent.workspace)) return void 0;
  const twin = agentAt(workspace, agent.name);
  const isOther = resolveWritePath(twin.dir) !== resolveWritePath(agent.dir);
  return isOther && (0, import_node_fs6.existsSync)(recordPath(twin, "receipt")) ? workspace : void 0;
}
var hasAbsoluteRoot = ({ root }) => (0, import_node_path8.isAbsolute)(root ?? "");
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

// scripts/workspace/local-records.ts
var HASHES = record(string);
var HOST = literal(...HOSTS);
var APPROVAL = object({
  brief: string,
  parts: HASHES,
  code: optional(HASHES),
  projects: array(string),
  hosts: array(HOST),
  rules: optional(number),
  supersedes: optional(string)
});
var CHECKS = optional(array(object({ check: string, passed: number, total: number })));
var RATE_FIELDS = { passed: number, total: number, low: number, high: number };
var VERDICT_FIELDS = {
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
var VERDICT = object({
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
var RELEASE = object({ fingerprint: string });
var RESULTS = object({ at: string, results: unknown });
var INSTALL = object({
  project: optional(string),
  host: optional(HOST),
  root: optional(string),
  plugin: optional(string),
  files: HASHES
});
var HASHED_FILE = object({ file: string, hash: string });
var RECEIPT = object({
  fingerprint: string,
  identity: string,
  at: string,
  installs: array(INSTALL),
  manuals: HASHES,
  replaced: optional(array(HASHED_FILE)),
  signature: optional(string),
  notInstalled: optional(array(string))
});
var IMPORT = object({
  copies: HASHES,
  original: HASHED_FILE,
  skills: optional(array(object({ dir: string, files: HASHES }))),
  asOf: optional(string),
  newerHash: optional(string)
});
function readLocalReceipt(agent) {
  const receipt = readVerified(agent, "receipt", RECEIPT);
  if (!receipt?.installs.some(hasAbsoluteRoot)) return receipt;
  const approval = readVerified(agent, "approval", APPROVAL) ?? { projects: [], hosts: [] };
  return { ...receipt, installs: migrateInstalls(agent, receipt.installs, approval) };
}

// scripts/workspace/signing.ts
var import_node_path9 = require("node:path");
var TRUSTED_KEYS = "trusted-keys";
var KEY_LINE = /^\s*ed25519\s+([\w-]{43})(?:\s|$)/;
var trustedKeysPath = (workspace) => (0, import_node_path9.join)(workspace, AGENTS_FOLDER, TRUSTED_KEYS);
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

// scripts/workspace/evidence-file.ts
var EVIDENCE = "evidence.json";
var EVIDENCE_KIND = "agentspawn-evidence";
var SHAPE = object({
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
var evidencePath = (agent) => (0, import_node_path10.join)(agent.dir, EVIDENCE);
function parseEvidence(text) {
  if (!text.includes(EVIDENCE_KIND)) return "foreign";
  const value = parseObject(text);
  if (Number(value?.format) > FORMAT) return "newer";
  return fits(SHAPE, value) && hasValidSignature(value) ? value : "edited";
}
var parsed = /* @__PURE__ */ new Map();
function openEvidence(agent, keys) {
  const stats = ifPresent(() => (0, import_node_fs7.statSync)(evidencePath(agent), { throwIfNoEntry: false }));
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

// scripts/workspace/store.ts
var import_node_fs8 = require("node:fs");
var import_node_path11 = require("node:path");
function storePath(workspace, ...parts) {
  return (0, import_node_path11.join)(workspace, AGENTS_FOLDER, PROGRAM_FOLDER, ...parts);
}
function writeToStore(workspace, path, content) {
  if (!(0, import_node_fs8.existsSync)(storePath(workspace, ".gitignore"))) writeAtomic(storePath(workspace, ".gitignore"), "*\n");
  writeAtomic(storePath(workspace, path), content, 384);
}
function noteProject(workspace, project) {
  writeToStore(workspace, `projects/${hash(project).slice(0, 16)}`, project);
}

// scripts/workspace/holder.ts
var HOLDER = object({ pid: number, started: optional(string), command: optional(string) });

// scripts/workspace/encoding.ts
var MAGIC = Buffer.from("\0agentspawn");
var KEY = Buffer.from("not a secret, but hard to glance");

// scripts/workspace/user-marks.ts
var SAVE = object({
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

// scripts/workspace/evidence.ts
function recordApproval(agent, approval) {
  if (readVerified(agent, "receipt", RECEIPT)?.installs.some(hasAbsoluteRoot))
    writeRecord(agent, "receipt", { ...readLocalReceipt(agent) });
  const shared = readTrustedEvidence(agent)?.approval;
  writeRecord(agent, "approval", {
    ...approval,
    supersedes: shared && hashValue(shared),
    at: (/* @__PURE__ */ new Date()).toISOString()
  });
  for (const project of approval.projects) noteProject(agent.workspace, resolveFrom(agent.workspace, project));
}
var FAILURE = object({ parts: optional(array(array(string))) });
function recordRelease(agent, release2) {
  writeRecord(agent, "release", { ...release2, at: (/* @__PURE__ */ new Date()).toISOString() });
}

// scripts/hooks/typed.ts
function nameIn(args) {
  const [word = ""] = args.trim().split(/\s/);
  const name = (0, import_node_path12.basename)(word.replace(/^[@"'`]+|["'`.,:;!?]+$/g, "")).toLowerCase();
  return name ? [name] : [];
}
function dryRun({ workspace }, command, event) {
  const args = [
    (0, import_node_path12.join)(PACK, "bin/agentspawn"),
    command,
    "--dry-run",
    "--json",
    "--",
    ...nameIn(event.command_args ?? "")
  ];
  const { stdout, stderr } = (0, import_node_child_process2.spawnSync)(process.execPath, args, {
    cwd: workspace,
    encoding: "utf8",
    maxBuffer: 2 ** 30
  });
  return parseObject(stdout) ?? { error: `${stderr}Run \`agentspawn doctor\`.` };
}
function approve(context, event) {
  const answer2 = dryRun(context, "approve", event);
  if ("error" in answer2)
    return { refusal: `Nothing was approved.
${answer2.error}
Ask Claude to fix that, then type /build again.` };
  const { name, approval, changes, notices } = answer2;
  recordApproval(agentAt(context.workspace, name), approval);
  const since = changes.length > 0 ? ` Since your last approval:
${bullets(changes)}` : "";
  return {
    forUser: [`You approved the brief and suite of ${name}.`, ...notices].join(" ") + since,
    forModel: `agentspawn: the user approved ${name}. You may edit its agent files until the brief changes.`
  };
}
function release(context, event) {
  const answer2 = dryRun(context, "deliver", event);
  if ("error" in answer2) return { refusal: answer2.error };
  const { name, fingerprint: fingerprint2, warnings } = answer2;
  recordRelease(agentAt(context.workspace, name), { fingerprint: fingerprint2 });
  return {
    forUser: [`You released ${name}.`, ...warnings].join(" "),
    forModel: `agentspawn: the user released ${name}. Run \`agentspawn deliver ${name}\`.`
  };
}
function decideTyped(context, event) {
  const command = ["build", "deliver"].find(
    (name) => event.command_name === (context.isPlugin ? `agentspawn:${name}` : name)
  );
  if (!command) return {};
  if (startedByModel(Number(process.env.CLAUDE_PID ?? process.ppid))) {
    return {
      refusal: `A claude that a model started cannot speak for the user. Ask them to type /${command} themselves.`
    };
  }
  return command === "build" ? approve(context, event) : release(context, event);
}

// scripts/hooks/events/typed-command.ts
failClosed((event) => decideTyped(readHookContext(event), event));
