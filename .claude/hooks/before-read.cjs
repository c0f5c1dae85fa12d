#!/usr/bin/env node
// @generated from scripts/hooks/events/before-read.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/hooks/protocol.ts
var import_node_fs = require("node:fs");

// scripts/workspace/lazy.ts
var os = () => require("node:os");

// scripts/workspace/failure.ts
function errorCode(error) {
  return error.code;
}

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
  const event = JSON.parse((0, import_node_fs.readFileSync)(0, "utf8"));
  (0, import_node_fs.writeFileSync)(1, encode(event.hook_event_name, await rule(event)));
}
function failOpen(rule) {
  answer(rule).catch(() => void 0);
}

// scripts/workspace/paths.ts
var import_node_fs3 = require("node:fs");
var import_node_path = require("node:path");

// scripts/workspace/files.ts
var import_node_fs2 = require("node:fs");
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
function listEntries(dir) {
  const entries = ifPresent(() => (0, import_node_fs2.readdirSync)(dir, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !isLitter(entry.name)).sort((a, b) => a.name < b.name ? -1 : 1);
}

// scripts/workspace/paths.ts
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path.resolve)(__dirname, "../..");
var home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
function stateFolder() {
  return (0, import_node_path.join)(process.env.XDG_STATE_HOME || (0, import_node_path.join)(home(), ".local", "state"), "agentspawn");
}
function resolveFrom(base, path) {
  return /^~([/\\]|$)/.test(path) ? (0, import_node_path.join)(home(), path.slice(1)) : (0, import_node_path.resolve)(base, path);
}
function resolveWritePath(path, links = 0) {
  if ((0, import_node_fs3.existsSync)(path)) return import_node_fs3.realpathSync.native(path);
  if ((0, import_node_path.dirname)(path) === path) return path;
  const parent = resolveWritePath((0, import_node_path.dirname)(path), links);
  const file = (0, import_node_path.join)(parent, (0, import_node_path.basename)(path));
  const isLink = links < 40 && ifPresent(() => (0, import_node_fs3.lstatSync)(file, { throwIfNoEntry: false }))?.isSymbolicLink();
  return isLink ? resolveWritePath((0, import_node_path.resolve)(parent, (0, import_node_fs3.readlinkSync)(file)), links + 1) : file;
}

// scripts/workspace/review-exports.ts
var import_node_fs4 = require("node:fs");
var import_node_path2 = require("node:path");
var notesFolder = () => (0, import_node_path2.join)(stateFolder(), "review-exports");
function listExports() {
  return listEntries(notesFolder()).flatMap(({ name }) => readText((0, import_node_path2.join)(notesFolder(), name)) || []).filter((file) => (0, import_node_fs4.existsSync)(file));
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

// scripts/hooks/events/before-read.ts
failOpen(({ cwd, tool_input }) => {
  const path = tool_input?.file_path ?? tool_input?.path;
  return path ? decideExportPath(cwd, path) : {};
});
