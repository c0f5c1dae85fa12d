#!/usr/bin/env node
// @generated from scripts/hooks/events/before-compact.ts by `npm run compile`. Do not edit.
"use strict";

// scripts/workspace/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");

// scripts/workspace/files.ts
var import_node_fs = require("node:fs");
var import_node_path = require("node:path");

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
function findWorkspace(start) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path2.join)(start, AGENTS_FOLDER))) return start;
  return (0, import_node_path2.dirname)(start) === start ? void 0 : findWorkspace((0, import_node_path2.dirname)(start));
}

// scripts/hooks/context.ts
function readHookContext(event) {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== void 0 };
}

// scripts/hooks/memory.ts
var import_node_fs4 = require("node:fs");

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
var DEFINITION = FORMS.subagent.definition;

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

// scripts/workspace/evidence-file.ts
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

// scripts/workspace/store.ts
var import_node_fs3 = require("node:fs");
var import_node_path3 = require("node:path");
function storePath(workspace, ...parts) {
  return (0, import_node_path3.join)(workspace, AGENTS_FOLDER, PROGRAM_FOLDER, ...parts);
}
function writeToStore(workspace, path, content) {
  if (!(0, import_node_fs3.existsSync)(storePath(workspace, ".gitignore"))) writeAtomic(storePath(workspace, ".gitignore"), "*\n");
  writeAtomic(storePath(workspace, path), content, 384);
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
var FAILURE = object({ parts: optional(array(array(string))) });

// scripts/hooks/memory.ts
var CONVERSATIONS_KEPT = 10;
var KEEP_IN_SUMMARY = `Keep, for each agent under construction: its name and phase, the user's answers and examples that are not yet in its notes, decisions with their reasons, failed cases and the fixes tried, and how many rounds of validation have run. Do not say that a brief is approved or an agent has passed: \`agentspawn status\` knows.`;
function saveConversation(workspace, session, record2) {
  writeToStore(workspace, `conversations/${encodeURIComponent(session)}.jsonl`, (0, import_node_fs4.readFileSync)(record2));
  const copies = listEntries(storePath(workspace, "conversations")).filter(({ name }) => name.endsWith(".jsonl")).map(({ name }) => storePath(workspace, "conversations", name)).sort((a, b) => (0, import_node_fs4.statSync)(b).mtimeMs - (0, import_node_fs4.statSync)(a).mtimeMs);
  for (const old of copies.slice(CONVERSATIONS_KEPT)) (0, import_node_fs4.rmSync)(old, { force: true });
}

// scripts/hooks/protocol.ts
var import_node_fs5 = require("node:fs");
function encode2(name, { refusal, forModel, forUser }) {
  if (!refusal && !forModel && !forUser) return "";
  if (name === "PreCompact") return forModel ?? "";
  if (refusal && name !== "PreToolUse") return JSON.stringify({ decision: "block", reason: refusal });
  const denial = refusal && { permissionDecision: "deny", permissionDecisionReason: refusal };
  const hookSpecificOutput = { hookEventName: name, additionalContext: forModel, ...denial };
  return JSON.stringify({ systemMessage: forUser, hookSpecificOutput });
}
async function answer(rule) {
  const event = JSON.parse((0, import_node_fs5.readFileSync)(0, "utf8"));
  (0, import_node_fs5.writeFileSync)(1, encode2(event.hook_event_name, await rule(event)));
}
function failOpen(rule) {
  answer(rule).catch(() => void 0);
}
function attempt(help) {
  try {
    return help();
  } catch {
    return void 0;
  }
}

// scripts/hooks/events/before-compact.ts
failOpen((event) => {
  const { workspace, isActive } = readHookContext(event);
  if (!isActive) return {};
  attempt(() => saveConversation(workspace, event.session_id, event.transcript_path));
  return { forModel: KEEP_IN_SUMMARY };
});
