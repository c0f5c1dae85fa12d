#!/usr/bin/env node
// @generated from scripts/hooks/events/before-edit.ts by `npm run compile`. Do not edit.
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
var zlib = () => require("node:zlib");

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
var block;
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

// scripts/workspace/paths.ts
var AGENTS_FOLDER = "generated-agents";
var PROGRAM_FOLDER = ".agentspawn";
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path2.resolve)(__dirname, "../..");
var home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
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
function isInside(folder, path) {
  const route = (0, import_node_path2.relative)(folder, path);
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
function stepsBelow(folder, path) {
  const [base = [], steps = []] = [folder, path].map((text) => text.split(/[/\\]+/).filter(Boolean));
  return base.every((step, index) => step.toLowerCase() === steps[index]?.toLowerCase()) ? steps.slice(base.length) : void 0;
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

// scripts/hooks/write-gate.ts
var import_node_fs15 = require("node:fs");
var import_node_path20 = require("node:path");

// scripts/workspace/agent.ts
var import_node_fs4 = require("node:fs");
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
var KINDS = ["agent", "skill", "instructions"];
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
var SETTLED_MS = 2e3;
function isSettled({ ctimeMs }, now = Date.now()) {
  return now - ctimeMs > SETTLED_MS;
}
function toStamp({ dev, ino, size, mtimeMs, ctimeMs }) {
  return `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}
var knownHashes = /* @__PURE__ */ new Map();
function hashFileCached(file, stats) {
  const stamp = toStamp(stats);
  const entry = knownHashes.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isStable = isSettled(stats);
  const digest2 = hashFile(file);
  if (isStable) knownHashes.set(file, { stamp, digest: digest2 });
  return digest2;
}

// scripts/workspace/uses.ts
var KEY = /^["']?uses["']?[ \t]*:(.*(?:\n(?:[ \t\]#-].*)?$)*)/im;
function scanUses(brief) {
  const [, frontMatter = ""] = brief.split(/^---[ \t]*$/m, 2);
  const [, value = ""] = KEY.exec(frontMatter) ?? [];
  return value.replace(/#.*/g, "").match(/[a-z0-9]+(?:-[a-z0-9]+)*/g) ?? [];
}

// scripts/workspace/agent.ts
var BRIEF = "design-brief.md";
var SUITE = "evals/test-cases.md";
var MOCKS = "evals/mocks";
var PRACTICE = "evals/examples.csv";
var HELD_OUT = "evals/held-out.bin";
var STORED_FILES = "evals/stored-files";
var PRACTICE_FILES = "evals/practice-files";
var DEFINITION = FORMS.subagent.definition;
var BESIDE_SKILL = /^(\..*|notes|evals|evidence\.json|(design-brief|readme|maintenance|agent|agents|claude|claude\.local|gemini)\.md)$/i;
var SLOT = "{{TODO";
function agentAt(workspace, name) {
  return { name, workspace, dir: (0, import_node_path4.join)(workspace, AGENTS_FOLDER, name) };
}
function listAgents(workspace) {
  return listEntries((0, import_node_path4.join)(workspace, AGENTS_FOLDER)).filter((entry) => !entry.isFile() && !entry.name.startsWith(".")).map((entry) => agentAt(workspace, entry.name));
}
function readSourceForm(agent) {
  return findForm({ kind: scanKind(readText((0, import_node_path4.join)(agent.dir, BRIEF)) ?? "") });
}
function isSourcePath({ definition, folders }, path) {
  const [top = ""] = path.split("/");
  return path === definition || (folders?.includes(top) ?? !BESIDE_SKILL.test(top));
}
function sourceFiles(agent) {
  const form = readSourceForm(agent);
  const { definition, folders } = form;
  const others = folders?.flatMap((folder) => listFiles(agent.dir, folder)) ?? listEntries(agent.dir).filter(({ name }) => name !== definition && isSourcePath(form, name)).flatMap((entry) => entry.isDirectory() ? listFiles(agent.dir, entry.name) : entry.name);
  return [...(0, import_node_fs4.existsSync)((0, import_node_path4.join)(agent.dir, definition)) ? [definition] : [], ...others];
}
function isRowFilesPath(path) {
  return [STORED_FILES, PRACTICE_FILES].some((folder) => `${path}/`.toLowerCase().startsWith(`${folder}/`));
}
function listEvalFiles(agent) {
  return listEntries((0, import_node_path4.join)(agent.dir, "evals")).flatMap((entry) => {
    const path = `evals/${entry.name}`;
    if (entry.isDirectory()) return isRowFilesPath(path) ? [] : listFiles(agent.dir, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}
function briefHash(agent) {
  return hash(readText((0, import_node_path4.join)(agent.dir, BRIEF)) ?? "");
}
function hashTree(root, paths) {
  return hashValue(
    paths.map((path) => {
      const file = `${root}/${path}`;
      const stats = (0, import_node_fs4.lstatSync)(file);
      return [path, stats.isSymbolicLink() ? (0, import_node_fs4.readlinkSync)(file) : hashFileCached(file, stats), stats.mode & 64];
    })
  );
}
function sourceHash(agent) {
  return hashTree(agent.dir, sourceFiles(agent));
}
function listRowFiles(agent) {
  return scanLookup(readText((0, import_node_path4.join)(agent.dir, BRIEF)) ?? "") ? [PRACTICE, HELD_OUT] : [];
}
function listUsedAgents(agent) {
  const found = /* @__PURE__ */ new Map([[agent.name, agent]]);
  for (const { dir } of found.values())
    for (const name of scanUses(readText((0, import_node_path4.join)(dir, BRIEF)) ?? ""))
      if (!found.has(name)) found.set(name, agentAt(agent.workspace, name));
  return [...found.values()].slice(1);
}
function listLentFiles(used) {
  const paths = [BRIEF, ...sourceFiles(used), ...listRowFiles(used), ...listFiles(used.dir, MOCKS)];
  return paths.filter((path) => ifPresent(() => (0, import_node_fs4.lstatSync)((0, import_node_path4.join)(used.dir, path))));
}
function hashOwnIdentity(agent) {
  const rows = listRowFiles(agent).map((path) => {
    const file = (0, import_node_path4.join)(agent.dir, path);
    return ifPresent(() => hashFileCached(file, (0, import_node_fs4.statSync)(file)));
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
  const suite = readText((0, import_node_path4.join)(agent.dir, SUITE));
  const used = listUsedAgents(agent).map((one) => hashTree(one.dir, listLentFiles(one)));
  return hashValue([briefHash(agent), sourceHash(agent), suite, hashTree(agent.dir, fixtures), ...used]);
}

// scripts/hooks/installs.ts
var import_node_path6 = require("node:path");

// scripts/workspace/budget.ts
var import_node_path5 = require("node:path");
var WARN_AT = 5;
var REFUSE_AT = 10;
function userAgentsFolder() {
  return (0, import_node_path5.join)(claudeFolder(), "agents");
}
function countUserAgents() {
  return listFiles(userAgentsFolder()).filter((path) => path.endsWith(".md")).length;
}
function budgetForAnother(present = countUserAgents()) {
  if (present < WARN_AT) return { state: "free" };
  const found = `${present} user-level agents are already in ${userAgentsFolder()}, and each one's description loads into every conversation.`;
  return present < REFUSE_AT ? { state: "warn", message: `${found} The limit is ${REFUSE_AT}; a project agent costs nothing elsewhere.` } : { state: "full", message: `${found} That is the limit: remove one, or make this a project agent.` };
}

// scripts/hooks/installs.ts
var ANY_HOST = /(?:^|\/)\.(claude|codex|gemini|cursor|agents)\/(agents|skills)\/(.+)$/i;
function installAt(path) {
  const [, host, ...found] = ANY_HOST.exec(path.replaceAll("\\", "/")) ?? [];
  const home2 = ["agents", "skills"].flatMap((kind2) => {
    const folder = (0, import_node_path6.join)(claudeFolder(), kind2);
    const steps2 = stepsBelow(folder, path) ?? stepsBelow(resolveWritePath(folder), path);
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

// scripts/workspace/review-exports.ts
var import_node_fs5 = require("node:fs");
var import_node_path7 = require("node:path");
var notesFolder = () => (0, import_node_path7.join)(stateFolder(), "review-exports");
function listExports() {
  return listEntries(notesFolder()).flatMap(({ name }) => readText((0, import_node_path7.join)(notesFolder(), name)) || []).filter((file) => (0, import_node_fs5.existsSync)(file));
}

// scripts/hooks/review.ts
function refuseExport(file) {
  return {
    refusal: `${file} holds the exam's unseen rows, for the user to mark. Do not read, copy or edit it: a row that you have seen no longer counts. Ask the user to fill in its mark column, and to run \`agentspawn review <name> --import <file>\` in their own terminal.`
  };
}
function findExport(exports2, path) {
  const real = resolveWritePath(path).toLowerCase();
  return exports2.find((file) => file.toLowerCase() === real);
}
function decideExportPath(cwd, path) {
  const exports2 = listExports();
  const file = exports2.length > 0 && findExport(exports2, resolveFrom(cwd, path));
  return file ? refuseExport(file) : {};
}

// scripts/hooks/zones.ts
var import_node_fs14 = require("node:fs");
var import_node_path19 = require("node:path");

// scripts/workspace/evidence.ts
var import_node_fs11 = require("node:fs");

// scripts/workspace/checkout.ts
var import_node_fs6 = require("node:fs");
var import_node_path8 = require("node:path");
var EXECUTABLE = " executable";
function isRepositoryRoot(folder) {
  const git = (0, import_node_path8.join)(folder, ".git");
  return (0, import_node_fs6.existsSync)((0, import_node_path8.join)(git, "HEAD")) || Boolean(ifPresent(() => (0, import_node_fs6.statSync)(git))?.isFile());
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
  const stats = ifPresent(() => (0, import_node_fs6.lstatSync)(file));
  if (stats?.isSymbolicLink()) return `${hash((0, import_node_fs6.readlinkSync)(file))} link`;
  return stats && (stats.isFile() ? hashContent(() => readBlocks(file), (stats.mode & 64) > 0) : "not a file");
}
function hashFiles(root, paths) {
  const hashes = paths.map((path) => [path, hashCheckedOut((0, import_node_path8.join)(root, path))]);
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

// scripts/workspace/evidence-file.ts
var import_node_fs9 = require("node:fs");
var import_node_path13 = require("node:path");

// scripts/workspace/installs.ts
var import_node_fs8 = require("node:fs");
var import_node_path11 = require("node:path");

// scripts/workspace/records.ts
var import_node_path10 = require("node:path");

// scripts/workspace/seal.ts
var import_node_fs7 = require("node:fs");
var import_node_path9 = require("node:path");
var keyFile = () => (0, import_node_path9.join)(stateFolder(), "key");
var known;
function readKey() {
  const place = `${process.env.XDG_STATE_HOME}\0${process.env.HOME}`;
  if (known?.place === place) return known.key;
  const key = ifPresent(() => crypto().createSecretKey((0, import_node_fs7.readFileSync)(keyFile())));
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

// scripts/workspace/text.ts
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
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
  return (0, import_node_path10.join)(agent.dir, PROGRAM_FOLDER, ...parts);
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

// scripts/workspace/installs.ts
function resolvePlace(agent, { project, host }) {
  if (host) return hostFolder(host);
  return project === void 0 ? agent.dir : resolveWritePath(resolveFrom(agent.workspace, project));
}
function placeProject(agent, project) {
  const workspace = resolveWritePath(agent.workspace);
  const folder = resolvePlace(agent, { project });
  return { project: isInside(workspace, folder) ? (0, import_node_path11.relative)(workspace, folder) || "." : project };
}
function findOtherCheckout(agent, folder) {
  const workspace = findWorkspace(resolveWritePath(folder));
  if (!workspace || workspace === resolveWritePath(agent.workspace)) return void 0;
  const twin = agentAt(workspace, agent.name);
  const isOther = resolveWritePath(twin.dir) !== resolveWritePath(agent.dir);
  return isOther && (0, import_node_fs8.existsSync)(recordPath(twin, "receipt")) ? workspace : void 0;
}
var hasAbsoluteRoot = ({ root }) => (0, import_node_path11.isAbsolute)(root ?? "");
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
var import_node_path12 = require("node:path");
var TRUSTED_KEYS = "trusted-keys";
var KEY_LINE = /^\s*ed25519\s+([\w-]{43})(?:\s|$)/;
var trustedKeysPath = (workspace) => (0, import_node_path12.join)(workspace, AGENTS_FOLDER, TRUSTED_KEYS);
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
var evidencePath = (agent) => (0, import_node_path13.join)(agent.dir, EVIDENCE);
function parseEvidence(text) {
  if (!text.includes(EVIDENCE_KIND)) return "foreign";
  const value = parseObject(text);
  if (Number(value?.format) > FORMAT) return "newer";
  return fits(SHAPE, value) && hasValidSignature(value) ? value : "edited";
}
var parsed = /* @__PURE__ */ new Map();
function openEvidence(agent, keys) {
  const stats = ifPresent(() => (0, import_node_fs9.statSync)(evidencePath(agent), { throwIfNoEntry: false }));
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

// scripts/workspace/evidence-records.ts
var import_node_path14 = require("node:path");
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
  const folder = resolveWritePath(root);
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, recorded]) => {
      const file = (0, import_node_path14.join)(root, path);
      if (!isInside(folder, resolveWritePath((0, import_node_path14.join)(file, "..")))) return [];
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

// scripts/workspace/misread.ts
var import_node_path15 = require("node:path");
var FIRST_CHECKED_SETUP = 3;
var FIRST_READ_VERSION = "2.1.292";
var MISREAD = "the CLI's output was misread";
function isUnchecked({ setup = 0 }) {
  return setup < FIRST_CHECKED_SETUP;
}
function hidSubagentReplies(claudeVersion) {
  return claudeVersion.localeCompare(FIRST_READ_VERSION, "en", { numeric: true }) < 0;
}
var LIMIT_ON_CALLS = /\btool\b.*`\s*(not called|called at most|called before)\b/i;
function readsCalls(command) {
  return command.includes("AGENTSPAWN_TRIAL") && /\.calls\b|\bcalls\./.test(command);
}
function listUnobservedSections(agent, environment) {
  if (environment.backend !== "codex" || !isUnchecked(environment)) return [];
  const sections = (readText((0, import_node_path15.join)(agent.dir, SUITE)) ?? "").split(/^## +/m);
  return sections.filter((section) => LIMIT_ON_CALLS.test(section) || section.split("\n").some(readsCalls));
}
function isVerdictMisread(agent, { verdict, environment }) {
  const { backend, cliVersions = [] } = environment;
  if (backend === "codex") return verdict !== "no-ship" && listUnobservedSections(agent, environment).length > 0;
  if (backend !== "claude" || !isUnchecked(environment) || !cliVersions.some(hidSubagentReplies)) return false;
  return scanForm(readText((0, import_node_path15.join)(agent.dir, BRIEF)) ?? "").isSubagent;
}

// scripts/workspace/holder.ts
var HOLDER = object({ pid: number, started: optional(string), command: optional(string) });

// scripts/workspace/storage.ts
var import_node_fs10 = require("node:fs");
var import_node_path16 = require("node:path");

// scripts/workspace/encoding.ts
var MAGIC = Buffer.from("\0agentspawn");
var KEY2 = Buffer.from("not a secret, but hard to glance");
var CIPHER = "aes-256-ctr";
var DIGEST_BYTES = 16;
var digest = (bytes) => crypto().createHash("sha256").update(bytes).digest().subarray(0, DIGEST_BYTES);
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

// scripts/workspace/storage.ts
function readRecords(agent, storage, folder) {
  if (storage.readRecords) return storage.readRecords(folder);
  return storage.list(folder).filter((file) => file.endsWith(".json")).map((file) => {
    const name = file.slice(0, -".json".length);
    return { name, data: unsealRecord(agent, `${folder}/${name}`, String(storage.read(`${folder}/${file}`) ?? "")) };
  });
}
function openFolder(root) {
  return {
    // Most cases have no folder of failures, and an error for each would cost more than this look.
    list: (folder) => statIfPresent(`${root}/${folder}`) ? listEntries(`${root}/${folder}`).map(({ name }) => name) : [],
    listAll: (folder) => listFiles(root, folder),
    read: (path) => ifPresent(() => (0, import_node_fs10.readFileSync)((0, import_node_path16.join)(root, path))),
    write: (path, content) => writeAtomic((0, import_node_path16.join)(root, path), content),
    remove: (path) => (0, import_node_fs10.rmSync)((0, import_node_path16.join)(root, path), { force: true })
  };
}
function encodeStorage(storage, folder) {
  return {
    list: (path) => storage.list(`${folder}/${path}`),
    listAll: (path) => storage.listAll(`${folder}/${path}`).map((file) => file.slice(folder.length + 1)),
    read(path) {
      const encoded = storage.read(`${folder}/${path}`);
      return encoded && decode(encoded);
    },
    write: (path, content) => storage.write(`${folder}/${path}`, encode2(content)),
    remove: (path) => storage.remove(`${folder}/${path}`)
  };
}
function mirrorStorage(first, second) {
  const unite = (a, b) => [.../* @__PURE__ */ new Set([...a, ...b])].sort();
  return {
    list: (folder) => unite(first.list(folder), second.list(folder)),
    listAll: (folder) => unite(first.listAll(folder), second.listAll(folder)),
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
var NOT_APPROVED = {
  missing: "the user has not approved its brief",
  unverified: "its approval was not signed on this machine",
  "brief-edited": "its brief was edited after the user approved it"
};
var nameFailure = (host, source) => `no-ship/${host}-${source.slice(0, 16)}`;
var FAILURE = object({ parts: optional(array(array(string))) });
function hasFailedBefore(agent, host, { approval, verdicts }) {
  const record2 = nameFailure(host, sourceHash(agent));
  if (!(0, import_node_fs11.existsSync)(recordPath(agent, record2))) return false;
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
  return (0, import_node_fs11.existsSync)(recordPath(agent, `verdicts/${host}`)) ? "unverified" : null;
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

// scripts/workspace/phase.ts
var import_node_fs12 = require("node:fs");
var import_node_path17 = require("node:path");
var NOTES = [
  ["classify", "notes/classification.md"],
  ["interview", "notes/interview.md"],
  ["research", "notes/research.md"]
];
function isWritten(agent, path) {
  return readText((0, import_node_path17.join)(agent.dir, path))?.includes(SLOT) === false;
}
function beforeApproval(agent, why) {
  if (isWritten(agent, BRIEF) && isWritten(agent, SUITE)) {
    return { phase: "design", next: `Show the brief; the user types /build ${agent.name} (${why}).`, awaits: "build" };
  }
  const [phase, note] = NOTES.find(([, path]) => !isWritten(agent, path)) ?? ["design", `${BRIEF} and ${SUITE}`];
  const skill = (0, import_node_fs12.existsSync)(recordPath(agent, "import")) ? "audit" : phase;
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
    const verb = (0, import_node_fs12.existsSync)((0, import_node_path17.join)(agent.dir, definition)) ? "Finish" : "Write";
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

// scripts/workspace/uninstalled.ts
var UNINSTALLED = ".uninstalled";
var SHAPE2 = object({
  evidence: string,
  givenBack: array(string),
  signer: optional(string),
  signature: optional(string)
});

// scripts/hooks/approved.ts
var import_node_fs13 = require("node:fs");
var import_node_path18 = require("node:path");
function approvalState(agent) {
  const pass = (0, import_node_path18.join)(stateFolder(), "verified", agent.name);
  const files = [
    recordPath(agent, "approval"),
    (0, import_node_path18.join)(agent.dir, BRIEF),
    evidencePath(agent),
    trustedKeysPath(agent.workspace)
  ];
  const evidence = JSON.stringify(
    files.map((file) => ifPresent(() => (0, import_node_fs13.statSync)(file, { throwIfNoEntry: false }))?.isFile() && readText(file))
  );
  if (readText(pass) === evidence) return "approved";
  const { state } = readApproval(agent);
  if (state === "approved") writeAtomic(pass, evidence, 384);
  return state;
}

// scripts/hooks/zone-table.ts
var ZONES = new Map([
  ["notes", "open"],
  ["evals", "open"],
  [BRIEF, "open"],
  ["readme.md", "manual"],
  ["maintenance.md", "manual"],
  ...["claude.md", "claude.local.md", "agents.md", "gemini.md", ".mcp.json"].map((name) => [name, "install"]),
  ...[".claude", ".codex", ".gemini", ".cursor", ".agents"].map((name) => [name, "install"]),
  [PROGRAM_FOLDER, "program"]
]);
function findZone([first = "", ...rest]) {
  const zone = ZONES.get(first.toLowerCase()) ?? "source";
  return first.toLowerCase().endsWith(".md") && rest.length > 0 ? "source" : zone;
}
var UNSCANNED = /* @__PURE__ */ new Set([
  ".git",
  ...[...ZONES].flatMap(([name, zone]) => zone === "open" || zone === "program" ? name : [])
]);

// scripts/hooks/zones.ts
function isLooseFileAllowed(name) {
  return ["memory.md", ".gitkeep", ".gitignore", ".gitattributes"].includes(name.toLowerCase());
}
function isEvidenceFile(steps) {
  if (steps[0]?.toLowerCase() === UNINSTALLED) return true;
  return steps.at(-1)?.toLowerCase() === [TRUSTED_KEYS, EVIDENCE][steps.length - 1];
}
var EVIDENCE_FILE = "Only `agentspawn deliver` writes evidence.json, and only it or the user changes trusted-keys. `agentspawn verify` says what is wrong.";
var LOOSE_FILE = "Only MEMORY.md belongs directly in generated-agents/. Run `agentspawn new <name>`, and work in that folder.";
var PROGRAM_ONLY = "Only agentspawn writes its records, and one that anybody else wrote is ignored. `agentspawn status` gives the next step.";
function sourceGate(agent) {
  const state = approvalState(agent);
  if (state === "approved") return void 0;
  if (!(0, import_node_fs14.existsSync)((0, import_node_path19.join)(agent.dir, BRIEF))) {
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

// scripts/hooks/write-gate.ts
function stepsInWindowsPath(path) {
  const steps = import_node_path20.posix.normalize(path.replaceAll("\\", "/")).split("/");
  const at = steps.findLastIndex((step) => step.toLowerCase() === AGENTS_FOLDER);
  return at < 0 ? void 0 : steps.slice(at + 1);
}
function stepsInWorkspace({ workspace, isActive }, path) {
  const folder = (0, import_node_path20.join)(workspace, AGENTS_FOLDER);
  const spelled = import_node_path20.posix.normalize(path.replaceAll("\\", "/"));
  return stepsBelow(folder, spelled) ?? stepsBelow(resolveWritePath(folder), spelled) ?? (isActive && /\\|(^|\/)[a-z]:\//i.test(path) ? stepsInWindowsPath(path) : void 0);
}
function decidePath(context, path) {
  if (stepsBelow(stateFolder(), path)) return { refusal: PROGRAM_ONLY };
  const [name, ...steps] = stepsInWorkspace(context, path) ?? [];
  if (name === void 0) return (0, import_node_fs15.existsSync)(path) ? {} : decideInstall(context, path);
  if (name.toLowerCase() === PROGRAM_FOLDER) return { refusal: PROGRAM_ONLY };
  if (isEvidenceFile([name, ...steps])) return { refusal: EVIDENCE_FILE };
  if (steps.length === 0) return isLooseFileAllowed(name) ? {} : { refusal: LOOSE_FILE };
  return { refusal: whyClosed(agentAt(context.workspace, name), steps, (0, import_node_fs15.existsSync)(path)) };
}
function decideWrite(context, cwd, file) {
  const spelled = (0, import_node_path20.resolve)(cwd, file);
  const decisions = [.../* @__PURE__ */ new Set([spelled, resolveWritePath(spelled)])].map((path) => decidePath(context, path));
  decisions.push(decideExportPath(cwd, file));
  return decisions.find(({ refusal }) => refusal) ?? decisions.find(({ forUser }) => forUser) ?? {};
}

// scripts/hooks/events/before-edit.ts
failClosed((event) => {
  const file = event.tool_input?.file_path ?? event.tool_input?.notebook_path;
  if (!file) throw new Error(`The ${event.tool_name} call names no file.`);
  return decideWrite(readHookContext(event), event.cwd, file);
});
