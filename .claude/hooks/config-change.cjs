#!/usr/bin/env node
// @generated from scripts/hooks/events/config-change.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/failure.ts
function errorCode(error) {
  return error.code;
}

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");
var CR = 13;
var LF = 10;
var BLOCK_BYTES = 64 * 1024;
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

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path = require("node:path");
var AGENTS_FOLDER = "generated-agents";
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path.resolve)(__dirname, "../..");
function findWorkspace(start) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path.join)(start, AGENTS_FOLDER))) return start;
  return (0, import_node_path.dirname)(start) === start ? void 0 : findWorkspace((0, import_node_path.dirname)(start));
}

// scripts/workspace/shape.ts
var mismatch = (expected, found) => ({ path: [], expected, found });
function leaf(expected, accepts) {
  return { check: (value) => accepts(value) ? void 0 : mismatch(expected, value) };
}
var string = leaf("text", (value) => typeof value === "string");
var number = leaf("a number", (value) => typeof value === "number");
var boolean = leaf("true or false", (value) => typeof value === "boolean");
var unknown = leaf("anything", () => true);

// scripts/workspace/records.ts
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
function failOpen(rule) {
  answer(rule).catch(() => void 0);
}

// scripts/hooks/events/config-change.ts
failOpen((event) => {
  const turnsHooksOff = readObject(event.file_path ?? "").disableAllHooks;
  if (!turnsHooksOff || !readHookContext(event).isActive) return {};
  return {
    refusal: "disableAllHooks would open agentspawn's gates in mid-conversation. Restart claude if you mean it."
  };
});
