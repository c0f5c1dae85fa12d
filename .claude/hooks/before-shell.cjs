#!/usr/bin/env node
// @generated from scripts/hooks/events/before-shell.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/shell-calls.ts
var import_node_path3 = require("node:path");

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");

// scripts/workspace/lazy.ts
var os = () => require("node:os");

// scripts/workspace/failure.ts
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
function listFiles(root, under = "") {
  return listEntries((0, import_node_path.join)(root, under)).flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return listFiles(root, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");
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
function resolveWritePath(path, links = 0) {
  if ((0, import_node_fs2.existsSync)(path)) return import_node_fs2.realpathSync.native(path);
  if ((0, import_node_path2.dirname)(path) === path) return path;
  const parent = resolveWritePath((0, import_node_path2.dirname)(path), links);
  const file = (0, import_node_path2.join)(parent, (0, import_node_path2.basename)(path));
  const isLink = links < 40 && ifPresent(() => (0, import_node_fs2.lstatSync)(file, { throwIfNoEntry: false }))?.isSymbolicLink();
  return isLink ? resolveWritePath((0, import_node_path2.resolve)(parent, (0, import_node_fs2.readlinkSync)(file)), links + 1) : file;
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

// scripts/workspace/shell-calls.ts
var ABANDONED_MS = 2 * 60 * 60 * 1e3;
var SHELL_CALL = object({
  caller: number,
  installed: record(array(string)),
  cwd: optional(string),
  agents: optional(object({ names: array(string), files: record(record(number)) }))
});
var folder = () => (0, import_node_path3.join)(stateFolder(), "shell-calls");
var noteFile = (id) => (0, import_node_path3.join)(folder(), encodeURIComponent(id));
function beginShellCall(id, call) {
  writeAtomic(noteFile(id), JSON.stringify(call));
}

// scripts/hooks/context.ts
function readHookContext(event) {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== void 0 };
}

// scripts/hooks/installed.ts
var import_node_fs3 = require("node:fs");
var import_node_path5 = require("node:path");

// scripts/workspace/store.ts
var import_node_path4 = require("node:path");
function storePath(workspace, ...parts) {
  return (0, import_node_path4.join)(workspace, AGENTS_FOLDER, PROGRAM_FOLDER, ...parts);
}
function notedProjects(workspace) {
  const folder2 = storePath(workspace, "projects");
  return listEntries(folder2).flatMap(({ name }) => readText((0, import_node_path4.join)(folder2, name)) ?? []);
}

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

// scripts/hooks/installed.ts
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
    return [resolveFrom(cwd, "~"), ...projects, ...spelled.slice(0, MOST_HINTS)].map((folder2) => (0, import_node_path5.join)(folder2, name));
  });
}
function watchedFolders({ workspace }, { cwd, tool_input }) {
  const projects = [workspace, cwd, ...notedProjects(workspace), ...hintedFolders(cwd, tool_input?.command ?? "")];
  const others = listOtherHostFolders(projects, cwd, tool_input?.command ?? "");
  return [.../* @__PURE__ */ new Set([claudeFolder(), ...projects.map((project) => (0, import_node_path5.join)(project, ".claude")), ...others])];
}
function installedIn(folder2) {
  if (!(0, import_node_fs3.existsSync)(folder2)) return [];
  const skills = listEntries((0, import_node_path5.join)(folder2, "skills")).flatMap((skill) => {
    const path = `skills/${skill.name}`;
    return skill.isDirectory() ? listEntries((0, import_node_path5.join)(folder2, path)).map(({ name }) => `${path}/${name}`) : [path];
  });
  return [...listFiles(folder2, "agents"), ...skills];
}

// scripts/hooks/inventory.ts
var import_node_fs4 = require("node:fs");
var import_node_path6 = require("node:path");
var MOST_AGENTS = 12;
var DRAFT_FOLDERS = ["notes", `${PROGRAM_FOLDER}/held`];
var SKIPPED = /* @__PURE__ */ new Set([".git", "evals", "notes", PROGRAM_FOLDER]);
function readInodes(dir) {
  const paths = [
    ...listEntries(dir).filter(({ name }) => !SKIPPED.has(name)).flatMap((entry) => entry.isDirectory() ? listFiles(dir, entry.name) : entry.name),
    ...DRAFT_FOLDERS.flatMap((folder2) => listFiles(dir, folder2))
  ];
  return Object.fromEntries(paths.map((path) => [path, ifPresent(() => (0, import_node_fs4.lstatSync)((0, import_node_path6.join)(dir, path)).ino) ?? 0]));
}
function takeInventory(workspace, event) {
  const root = (0, import_node_path6.join)(workspace, AGENTS_FOLDER);
  const names = (ifPresent(() => (0, import_node_fs4.readdirSync)(root)) ?? []).filter((name) => !name.startsWith("."));
  const mentions = listMentions(event);
  const listed = names.length > MOST_AGENTS ? names.filter((name) => mentions.has(name)) : names;
  return { names, files: Object.fromEntries(listed.map((name) => [name, readInodes((0, import_node_path6.join)(root, name))])) };
}

// scripts/hooks/own-command.ts
function ownCommandIn({ tool_input }) {
  return /^agentspawn (\w+)[\w @%+:,./=-]*( 2>&1)?$/.exec(tool_input?.command?.trim() ?? "")?.[1];
}
function decideEvaluator({ isPlugin }, event) {
  if (event.agent_type !== (isPlugin ? "agentspawn:evaluator" : "evaluator")) return {};
  if (["validate", "status", "lint"].includes(ownCommandIn(event) ?? "")) return {};
  return {
    refusal: "The evaluator runs only `agentspawn validate`, `status` and `lint`, with plain arguments and no pipe. Use Read, Grep and Glob for the rest."
  };
}

// scripts/hooks/protocol.ts
var import_node_fs5 = require("node:fs");
function encode(name, { refusal, forModel, forUser }) {
  if (!refusal && !forModel && !forUser) return "";
  if (name === "PreCompact") return forModel ?? "";
  if (refusal && name !== "PreToolUse") return JSON.stringify({ decision: "block", reason: refusal });
  const denial = refusal && { permissionDecision: "deny", permissionDecisionReason: refusal };
  const hookSpecificOutput = { hookEventName: name, additionalContext: forModel, ...denial };
  return JSON.stringify({ systemMessage: forUser, hookSpecificOutput });
}
async function answer(rule) {
  const event = JSON.parse((0, import_node_fs5.readFileSync)(0, "utf8"));
  (0, import_node_fs5.writeFileSync)(1, encode(event.hook_event_name, await rule(event)));
}
function failClosed(rule) {
  answer(rule).catch((error) => {
    (0, import_node_fs5.writeFileSync)(2, `${errorMessage(error)}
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

// scripts/hooks/review.ts
var import_node_path8 = require("node:path");

// scripts/workspace/review-exports.ts
var import_node_fs6 = require("node:fs");
var import_node_path7 = require("node:path");
var notesFolder = () => (0, import_node_path7.join)(stateFolder(), "review-exports");
function listExports() {
  return listEntries(notesFolder()).flatMap(({ name }) => readText((0, import_node_path7.join)(notesFolder(), name)) || []).filter((file) => (0, import_node_fs6.existsSync)(file));
}

// scripts/hooks/review.ts
var REVIEW_WITH_VARIABLE = /(^|[\s;&|("'])[A-Z_]+=[^\n]*\bagentspawn["']?\s+(--json\s+)?review\b/;
function refuseExport(file) {
  return {
    refusal: `${file} holds the exam's unseen rows, for the user to mark. Do not read, copy or edit it: a row that you have seen no longer counts. Ask the user to fill in its mark column, and to run \`agentspawn review <name> --import <file>\` in their own terminal.`
  };
}
function findExport(exports2, path) {
  const real = resolveWritePath(path).toLowerCase();
  return exports2.find((file) => file.toLowerCase() === real);
}
function findMentionedExport(event) {
  const text = describeCall(event);
  const exports2 = listExports();
  if (exports2.length === 0) return void 0;
  const names = new Set(exports2.map((file) => (0, import_node_path8.basename)(file).toLowerCase()));
  const words = splitWords(text);
  const folders = [event.cwd];
  for (const [at, word] of words.entries())
    if (words[at - 1] === "cd") folders.push(resolveFrom(folders.at(-1), word));
  return [...words, ...text.split(/[\s"'`;&|<>()=,\\]+/)].filter((word) => names.has((0, import_node_path8.basename)(word).toLowerCase())).flatMap((word) => folders.flatMap((folder2) => findExport(exports2, resolveFrom(folder2, word)) ?? []))[0];
}
function decideReviewCall(event) {
  if (ownCommandIn(event) === "review") return {};
  if (REVIEW_WITH_VARIABLE.test(event.tool_input?.command ?? ""))
    return {
      refusal: "Run `agentspawn review` by itself, with no variable set, so that its page opens in the user's browser."
    };
  const file = findMentionedExport(event);
  return file ? refuseExport(file) : {};
}

// scripts/hooks/events/before-shell.ts
var NO_PROCESS = -1;
failClosed((event) => {
  const context = readHookContext(event);
  const decision = { ...decideReviewCall(event), ...decideEvaluator(context, event) };
  if (context.isActive && !decision.refusal) {
    const installed = Object.fromEntries(watchedFolders(context, event).map((folder2) => [folder2, installedIn(folder2)]));
    const agents = attempt(() => takeInventory(context.workspace, event));
    beginShellCall(event.tool_use_id ?? "", {
      caller: Number(process.env.CLAUDE_PID) || NO_PROCESS,
      cwd: event.cwd,
      installed,
      agents
    });
  }
  return decision;
});
