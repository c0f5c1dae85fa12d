#!/usr/bin/env node
// @generated from scripts/hooks/events/before-research.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path = require("node:path");

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");

// scripts/workspace/lazy.ts
var os = () => require("node:os");

// scripts/workspace/failure.ts
function errorCode(error) {
  return error.code;
}

// scripts/workspace/files.ts
var LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|\._.*|\..*\.sw[a-p]|.*~)$/;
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
function listEntries(dir) {
  const entries = ifPresent(() => (0, import_node_fs.readdirSync)(dir, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !isLitter(entry.name)).sort((a, b) => a.name < b.name ? -1 : 1);
}

// scripts/workspace/paths.ts
var AGENTS_FOLDER = "generated-agents";
var PROGRAM_FOLDER = ".agentspawn";
var PACK = typeof __pack === "string" ? __pack : (0, import_node_path.resolve)(__dirname, "../..");
var home = () => process.platform !== "win32" && process.env.HOME || os().homedir();
function findWorkspace(start) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path.join)(start, AGENTS_FOLDER))) return start;
  return (0, import_node_path.dirname)(start) === start ? void 0 : findWorkspace((0, import_node_path.dirname)(start));
}
function stateFolder() {
  return (0, import_node_path.join)(process.env.XDG_STATE_HOME || (0, import_node_path.join)(home(), ".local", "state"), "agentspawn");
}

// scripts/hooks/context.ts
function readHookContext(event) {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== void 0 };
}

// scripts/hooks/nudge.ts
var import_node_fs4 = require("node:fs");
var import_node_path3 = require("node:path");

// scripts/hooks/unfinished.ts
var import_node_fs3 = require("node:fs");

// scripts/workspace/agent.ts
var import_node_path2 = require("node:path");

// scripts/workspace/hosts.ts
var HOSTS = ["claude", "codex", "gemini", "cursor"];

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

// scripts/workspace/agent.ts
var BRIEF = "design-brief.md";
var SUITE = "evals/test-cases.md";
var DEFINITION = FORMS.subagent.definition;
function agentAt(workspace, name) {
  return { name, workspace, dir: (0, import_node_path2.join)(workspace, AGENTS_FOLDER, name) };
}
function listAgents(workspace) {
  return listEntries((0, import_node_path2.join)(workspace, AGENTS_FOLDER)).filter((entry) => !entry.isFile() && !entry.name.startsWith(".")).map((entry) => agentAt(workspace, entry.name));
}

// scripts/hooks/unfinished.ts
var changedAt = (agent, path) => (0, import_node_fs3.statSync)(`${agent.dir}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
function readLastEdit(agent) {
  const definition = SOURCE_FORMS.reduce((found, form) => found || changedAt(agent, form.definition), 0);
  return Math.max(changedAt(agent, BRIEF), changedAt(agent, SUITE), definition);
}
function probablyUnfinished(workspace) {
  return listAgents(workspace).map((agent) => ({ agent, at: readLastEdit(agent) })).filter(({ agent, at }) => at >= changedAt(agent, `${PROGRAM_FOLDER}/receipt.json`)).sort((a, b) => b.at - a.at).map(({ agent }) => agent);
}

// scripts/hooks/nudge.ts
var FORGET_AFTER_MS = 30 * 24 * 60 * 60 * 1e3;
var REMINDER = `agentspawn: no agent is in progress. If this research is for a problem that the user will meet again, build an agent for it rather than solving it once: start with the classify skill. If it is a question about agentspawn, or a true one-off, carry on.`;
function claim(session) {
  const folder = (0, import_node_path3.join)(stateFolder(), "nudged");
  (0, import_node_fs4.mkdirSync)(folder, { recursive: true });
  for (const file of listEntries(folder).map(({ name }) => (0, import_node_path3.join)(folder, name))) {
    if (Date.now() - (0, import_node_fs4.statSync)(file).mtimeMs > FORGET_AFTER_MS) (0, import_node_fs4.rmSync)(file, { force: true });
  }
  (0, import_node_fs4.writeFileSync)((0, import_node_path3.join)(folder, encodeURIComponent(session)), "", { flag: "wx" });
}
function nudge(context, event) {
  if (!context.isActive || event.agent_id || probablyUnfinished(context.workspace).length > 0) return {};
  claim(event.session_id);
  return { forModel: REMINDER };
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
function failOpen(rule) {
  answer(rule).catch(() => void 0);
}

// scripts/hooks/events/before-research.ts
failOpen((event) => nudge(readHookContext(event), event));
