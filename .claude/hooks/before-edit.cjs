#!/usr/bin/env node
// @generated from scripts/hooks/events/before-edit.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");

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
function toText(bytes) {
  return bytes.toString().replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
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
function listFiles(root, under = "") {
  return listEntries((0, import_node_path.join)(root, under)).flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return listFiles(root, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}

// scripts/workspace/lazy.ts
var crypto = () => require("node:crypto");
var os = () => require("node:os");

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
var import_node_fs10 = require("node:fs");
var import_node_path13 = require("node:path");

// scripts/workspace/agent.ts
var import_node_fs5 = require("node:fs");
var import_node_path3 = require("node:path");

// scripts/workspace/hash.ts
var import_node_fs4 = require("node:fs");
function hash(content) {
  return crypto().createHash("sha256").update(content).digest("hex");
}
function hashValue(value) {
  return hash(JSON.stringify(value));
}
function hashFile(file) {
  return ifPresent(() => hash((0, import_node_fs4.readFileSync)(file)));
}
var SETTLED_MS = 2e3;
var known = /* @__PURE__ */ new Map();
function hashFileCached(file, { ino, size, mtimeMs, ctimeMs }) {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const entry = known.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isSettled = Date.now() - ctimeMs > SETTLED_MS;
  const digest = hashFile(file);
  if (isSettled) known.set(file, { stamp, digest });
  return digest;
}

// scripts/workspace/agent.ts
var BRIEF = "design-brief.md";
var SUITE = "evals/test-cases.md";
var DEFINITION = "agent.md";
var SOURCE_FOLDERS = ["skills", "docs", "scripts"];
var SLOT = "{{TODO";
function agentAt(workspace, name) {
  return { name, workspace, dir: (0, import_node_path3.join)(workspace, AGENTS_FOLDER, name) };
}
function listAgents(workspace) {
  return listEntries((0, import_node_path3.join)(workspace, AGENTS_FOLDER)).filter((entry) => !entry.isFile() && !entry.name.startsWith(".")).map((entry) => agentAt(workspace, entry.name));
}
function sourceFiles(agent) {
  const definition = (0, import_node_fs5.existsSync)((0, import_node_path3.join)(agent.dir, DEFINITION)) ? [DEFINITION] : [];
  return [...definition, ...SOURCE_FOLDERS.flatMap((folder) => listFiles(agent.dir, folder))];
}
function briefHash(agent) {
  return hash(readText((0, import_node_path3.join)(agent.dir, BRIEF)) ?? "");
}
function hashTree(root, paths) {
  return hashValue(
    paths.map((path) => {
      const file = `${root}/${path}`;
      const stats = (0, import_node_fs5.lstatSync)(file);
      return [path, stats.isSymbolicLink() ? (0, import_node_fs5.readlinkSync)(file) : hashFileCached(file, stats), stats.mode & 64];
    })
  );
}
function sourceHash(agent) {
  return hashTree(agent.dir, sourceFiles(agent));
}
function fingerprint(agent) {
  const fixtures = listFiles(agent.dir, "evals").filter((path) => path !== SUITE);
  const suite = readText((0, import_node_path3.join)(agent.dir, SUITE));
  return hashValue([briefHash(agent), sourceHash(agent), suite, hashTree(agent.dir, fixtures)]);
}

// scripts/hooks/installs.ts
var import_node_path5 = require("node:path");

// scripts/workspace/budget.ts
var import_node_path4 = require("node:path");
var WARN_AT = 5;
var REFUSE_AT = 10;
function userAgentsFolder() {
  return (0, import_node_path4.join)(claudeFolder(), "agents");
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
    const folder = (0, import_node_path5.join)(claudeFolder(), kind2);
    const steps2 = stepsBelow(folder, path) ?? stepsBelow(resolveWritePath(folder), path);
    return steps2?.length ? [kind2, steps2.join("/")] : [];
  });
  const [kind, rest] = (home2.length > 0 ? home2 : found).map((part) => part.toLowerCase());
  if (!rest) return void 0;
  const steps = rest.split("/");
  return {
    isClaude: home2.length > 0 || host?.toLowerCase() === "claude",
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
      refusal: `${path} would install an agent by hand. \`agentspawn deliver\` installs one, once it has passed its evals and the user has typed /deliver. ${step}`
    };
  }
  return budget?.state === "warn" ? { forUser: budget.message } : {};
}

// scripts/hooks/zones.ts
var import_node_fs9 = require("node:fs");
var import_node_path12 = require("node:path");

// scripts/workspace/hosts.ts
var import_node_path6 = require("node:path");
var HOSTS = ["claude", "codex", "gemini", "cursor"];
function hostFolder(host) {
  const { CODEX_HOME, GEMINI_CLI_HOME } = process.env;
  const home2 = resolveFrom(".", "~");
  return {
    claude: claudeFolder(),
    codex: CODEX_HOME ? (0, import_node_path6.resolve)(CODEX_HOME) : (0, import_node_path6.resolve)(home2, ".codex"),
    gemini: (0, import_node_path6.resolve)(GEMINI_CLI_HOME || home2, ".gemini"),
    cursor: (0, import_node_path6.resolve)(home2, ".cursor")
  }[host];
}

// scripts/workspace/installs.ts
var import_node_fs7 = require("node:fs");
var import_node_path9 = require("node:path");

// scripts/workspace/records.ts
var import_node_path8 = require("node:path");

// scripts/workspace/seal.ts
var import_node_fs6 = require("node:fs");
var import_node_path7 = require("node:path");
var keyFile = () => (0, import_node_path7.join)(stateFolder(), "key");
var keys = /* @__PURE__ */ new Map();
function readKey() {
  const file = keyFile();
  const key = keys.get(file) ?? ifPresent(() => (0, import_node_fs6.readFileSync)(file));
  if (key) keys.set(file, key);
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
function checkEach(keys2, check) {
  for (const key of keys2) {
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
  return leaf(expected, (value) => values.some((allowed) => allowed === value));
}
function optional(shape) {
  return { check: (value) => value === void 0 ? void 0 : shape.check(value) };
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
  const keys2 = Object.keys(fields);
  return {
    check: (value) => isObject(value) ? checkEach(keys2, (key) => fields[key].check(value[key])) : mismatch("an object", value)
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
  return (0, import_node_path8.join)(agent.dir, PROGRAM_FOLDER, ...parts);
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
function refuseNewer(file, format) {
  if (typeof format !== "number" || format <= FORMAT) return;
  throw new Failure("usage", `${file} has format ${format}, and this agentspawn reads ${FORMAT}. Update agentspawn.`);
}
function openRecord(agent, record2, text, shape) {
  const { format, data, seal } = parseObject(text) ?? {};
  if (format !== FORMAT) refuseNewer(recordPath(agent, record2), format);
  if (!isSealed({ format, agent: agent.name, record: record2, data }, seal)) return { state: "unverified" };
  if (fits(shape, data)) return { state: "verified", data };
  throw new Failure(
    "usage",
    `${recordPath(agent, record2)} cannot be read: ${findMismatch(shape, data)}. Another version of agentspawn may have written it. Update agentspawn, or move the file away and repeat the step that made it.`
  );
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
  const [workspace, folder] = [resolveWritePath(agent.workspace), resolvePlace(agent, { project })];
  return { project: isInside(workspace, folder) ? (0, import_node_path9.relative)(workspace, folder) || "." : project };
}
function findOtherCheckout(agent, folder) {
  const workspace = findWorkspace(resolveWritePath(folder));
  if (!workspace || workspace === resolveWritePath(agent.workspace)) return void 0;
  const twin = agentAt(workspace, agent.name);
  const isOther = resolveWritePath(twin.dir) !== resolveWritePath(agent.dir);
  return isOther && (0, import_node_fs7.existsSync)(recordPath(twin, "receipt")) ? workspace : void 0;
}
var hasAbsoluteRoot = ({ root }) => (0, import_node_path9.isAbsolute)(root ?? "");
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

// scripts/workspace/evidence.ts
var HASHES = record(string);
var HOST = literal(...HOSTS);
var APPROVAL = object({
  brief: string,
  parts: HASHES,
  code: optional(HASHES),
  projects: array(string),
  hosts: array(HOST)
});
var VERDICT = object({
  verdict: literal("ship", "no-ship", "incomplete"),
  reasons: array(string),
  warnings: array(string),
  environment: object({
    backend: HOST,
    cliVersions: array(string),
    models: array(string),
    judgeModels: array(string),
    defaultEndpoint: boolean,
    sandbox: optional(boolean)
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
  baseline: optional(string),
  worseThanShipped: optional(string),
  exam: optional(
    object({
      ...{ passed: number, total: number, low: number, high: number, goal: number, attempts: number, seen: number },
      modelWritten: boolean,
      baselineRate: optional(number),
      confusion: array(object({ expected: string, got: string, count: number })),
      summary: string
    })
  ),
  fingerprint: string,
  source: string,
  model: optional(string),
  at: string
});
var RELEASE = object({ fingerprint: string });
var RECEIPT = object({
  fingerprint: string,
  identity: string,
  at: string,
  installs: array(
    object({ project: optional(string), host: optional(HOST), root: optional(string), files: HASHES })
  ),
  manuals: HASHES
});
var IMPORT = object({ copies: HASHES, original: object({ file: string, hash: string }) });
function readApproval(agent) {
  const stored = readRecord(agent, "approval", APPROVAL);
  if (stored.state !== "verified") return { state: stored.state };
  return { state: stored.data.brief === briefHash(agent) ? "approved" : "brief-edited", approval: stored.data };
}
var NOT_APPROVED = {
  missing: "the user has not approved its brief",
  unverified: "its approval was not sealed on this machine",
  "brief-edited": "its brief was edited after the user approved it"
};
function readStanding(agent, host) {
  const stored = readRecord(agent, `verdicts/${host}`, VERDICT);
  if (stored.state === "missing") return null;
  if (stored.state === "unverified") return "unverified";
  return stored.data.fingerprint === fingerprint(agent) ? stored.data.verdict : "stale";
}
function isReleased(agent) {
  const release = readVerified(agent, "release", RELEASE);
  return release !== void 0 && release.fingerprint === fingerprint(agent);
}
function readReceipt(agent) {
  const receipt = readVerified(agent, "receipt", RECEIPT);
  if (!receipt?.installs.some(hasAbsoluteRoot)) return receipt;
  const approval = readVerified(agent, "approval", APPROVAL) ?? { projects: [], hosts: [] };
  return { ...receipt, installs: migrateInstalls(agent, receipt.installs, approval) };
}

// scripts/workspace/phase.ts
var import_node_fs8 = require("node:fs");
var import_node_path10 = require("node:path");
var NOTES = [
  ["classify", "notes/classification.md"],
  ["interview", "notes/interview.md"],
  ["research", "notes/research.md"]
];
function isWritten(agent, path) {
  return readText((0, import_node_path10.join)(agent.dir, path))?.includes(SLOT) === false;
}
function beforeApproval(agent, why) {
  if (isWritten(agent, BRIEF) && isWritten(agent, SUITE)) {
    return { phase: "design", next: `Show the brief; the user types /build ${agent.name} (${why}).`, awaits: "build" };
  }
  const [phase, note] = NOTES.find(([, path]) => !isWritten(agent, path)) ?? ["design", `${BRIEF} and ${SUITE}`];
  const skill = (0, import_node_fs8.existsSync)(recordPath(agent, "import")) ? "audit" : phase;
  return { phase, next: `Use the ${skill} skill and fill in ${note}.` };
}
function validateStep(agent, host, standing) {
  const command = `\`agentspawn validate ${agent.name}${host === "claude" ? "" : ` --backend ${host}`}\``;
  if (standing === null) return `It has no run on ${host} yet: run ${command}.`;
  return {
    stale: `Files changed since the last run: run ${command}.`,
    unverified: `The results were not sealed on this machine: run ${command}.`,
    incomplete: `The last run is incomplete: run ${command} to finish it.`,
    "no-ship": `It failed its evals: fix the agent, then run ${command}.`
  }[standing];
}
function readProgress(agent) {
  const approved = readApproval(agent);
  if (approved.state !== "approved") return beforeApproval(agent, NOT_APPROVED[approved.state]);
  if (!isWritten(agent, DEFINITION)) {
    const verb = (0, import_node_fs8.existsSync)((0, import_node_path10.join)(agent.dir, DEFINITION)) ? "Finish" : "Write";
    return {
      phase: "build",
      next: `${verb} ${DEFINITION}, skills and docs, then run \`agentspawn lint ${agent.name}\`.`
    };
  }
  for (const host of approved.approval.hosts) {
    const standing = readStanding(agent, host);
    if (standing !== "ship") return { phase: "validate", next: validateStep(agent, host, standing) };
  }
  if (readReceipt(agent)?.fingerprint === fingerprint(agent))
    return { phase: "delivered", next: "Nothing: it is installed." };
  if (isReleased(agent)) return { phase: "deliver", next: `Run \`agentspawn deliver ${agent.name}\`.` };
  return { phase: "deliver", next: `Show the results; the user types /deliver ${agent.name}.`, awaits: "deliver" };
}

// scripts/hooks/approved.ts
var import_node_path11 = require("node:path");
function approvalState(agent) {
  const pass = (0, import_node_path11.join)(stateFolder(), "verified", agent.name);
  const evidence = JSON.stringify([readText(recordPath(agent, "approval")), readText((0, import_node_path11.join)(agent.dir, BRIEF))]);
  if (readText(pass) === evidence) return "approved";
  const { state } = readApproval(agent);
  if (state === "approved") writeAtomic(pass, evidence, 384);
  return state;
}

// scripts/hooks/zones.ts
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
function isLooseFileAllowed(name) {
  return ["memory.md", ".gitkeep", ".gitignore"].includes(name.toLowerCase());
}
var LOOSE_FILE = "Only MEMORY.md lies directly in generated-agents/. Run `agentspawn new <name>`, and work in that folder.";
var PROGRAM_ONLY = "Only agentspawn writes its records, and one that anybody else wrote counts for nothing. `agentspawn status` gives the next step.";
function sourceGate(agent) {
  const state = approvalState(agent);
  if (state === "approved") return void 0;
  if (!(0, import_node_fs9.existsSync)((0, import_node_path12.join)(agent.dir, BRIEF))) {
    return `${agent.name} has no brief, and agent files wait for one. Run \`agentspawn new ${agent.name}\`, write the brief and suite, then ask the user to type /build ${agent.name}.`;
  }
  return `Agent files of ${agent.name} are closed: ${NOT_APPROVED[state]}. Finish the brief and suite, show them, and ask the user to type /build ${agent.name}.`;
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
      return `${steps[0]} would put ${agent.name} to work, which only \`agentspawn deliver\` does. Its source is agent.md, skills/, docs/ and scripts/. Next: ${readProgress(agent).next}`;
  }
}

// scripts/hooks/write-gate.ts
function stepsInWindowsPath(path) {
  const steps = import_node_path13.posix.normalize(path.replaceAll("\\", "/")).split("/");
  const at = steps.findLastIndex((step) => step.toLowerCase() === AGENTS_FOLDER);
  return at < 0 ? void 0 : steps.slice(at + 1);
}
function stepsInWorkspace({ workspace, isActive }, path) {
  const folder = (0, import_node_path13.join)(workspace, AGENTS_FOLDER);
  const spelled = import_node_path13.posix.normalize(path.replaceAll("\\", "/"));
  return stepsBelow(folder, spelled) ?? stepsBelow(resolveWritePath(folder), spelled) ?? (isActive && /\\|(^|\/)[a-z]:\//i.test(path) ? stepsInWindowsPath(path) : void 0);
}
function decidePath(context, path) {
  if (stepsBelow(stateFolder(), path)) return { refusal: PROGRAM_ONLY };
  const [name, ...steps] = stepsInWorkspace(context, path) ?? [];
  if (name === void 0) return (0, import_node_fs10.existsSync)(path) ? {} : decideInstall(context, path);
  if (name.toLowerCase() === PROGRAM_FOLDER) return { refusal: PROGRAM_ONLY };
  if (steps.length === 0) return isLooseFileAllowed(name) ? {} : { refusal: LOOSE_FILE };
  return { refusal: whyClosed(agentAt(context.workspace, name), steps, (0, import_node_fs10.existsSync)(path)) };
}
function decideWrite(context, cwd, file) {
  const spelled = (0, import_node_path13.resolve)(cwd, file);
  const decisions = [.../* @__PURE__ */ new Set([spelled, resolveWritePath(spelled)])].map((path) => decidePath(context, path));
  return decisions.find(({ refusal }) => refusal) ?? decisions.find(({ forUser }) => forUser) ?? {};
}

// scripts/hooks/events/before-edit.ts
failClosed((event) => {
  const file = event.tool_input?.file_path ?? event.tool_input?.notebook_path;
  if (!file) throw new Error(`The ${event.tool_name} call names no file.`);
  return decideWrite(readHookContext(event), event.cwd, file);
});
