# Refuses a tool call that no rule in $ALLOW covers, or that a rule in $DENY does. One rule a line.
{ json = json $0 }
END {
  gsub(/\\\\/, "\001", json); gsub(/\\"/, "\002", json)
  tool = field("tool_name")
  if (tool == "") refuse("The call could not be read.")
  json = substr(json, index(json, "\"tool_input\""))
  kind = tool ~ /^(Bash|PowerShell|Monitor)$/ ? "command" : tool == "WebFetch" ? "domain" : tool ~ /^(Agent|Skill)$/ ? "name" : "path"
  if (select(ENVIRON["DENY"], denied, 1)) refuse("This agent may not use " tool ".")
  whole = select(ENVIRON["ALLOW"], allowed, 0)
  if (!whole && !allowed[0]) refuse("This agent may not use " tool ".")
  if (whole && !denied[0]) exit
  value = readValue()
  if (kind == "command") splitLine(value, 1); else { add(every, value); add(typed, value) }
  for (r = 1; r <= denied[0]; r++) if (isDenied(denied[r])) refuse("This agent may not use " tool "(" denied[r] ").")
  if (whole) exit
  for (r = 1; r <= allowed[0]; r++) {
    if (kind == "command" && allowed[r] == value && value !~ /\*/) exit
    limit = limit (r > 1 ? ", " : "This agent is limited to ") tool "(" allowed[r] ")"
  }
  if (tool == "PowerShell" && value ~ /[^A-Za-z0-9 _.\/:=,-]/) unsafe = "punctuation"
  if (unsafe) refuse(limit ", without " unsafe ".")
  for (c = 1; c <= typed[0]; c++) if (!isAllowed(typed[c])) refuse(limit ".")
}

function refuse(reason) {
  gsub(/["\\]|[\001-\037]/, " ", reason)
  printf "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"%s\"}}\n", reason
  exit
}
function add(list, item) { list[++list[0]] = item }
function replace(text, old, new,    at, out) {
  while ((at = index(text, old))) { out = out substr(text, 1, at - 1) new; text = substr(text, at + length(old)) }
  return out text
}
function field(key,    text) {
  if (!match(json, "[{,]\"" key "\":\"")) return ""
  text = substr(json, RSTART + RLENGTH); text = substr(text, 1, index(text, "\"") - 1)
  gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text); gsub(/\\r/, "\r", text); gsub(/\002/, "\"", text)
  if (index(text, "\\")) refuse("The call holds a control character.")
  return replace(text, "\001", "\\")
}
function readValue(    text) {
  if (kind == "name") return tolower(field(tool == "Agent" ? "subagent_type" : "skill"))
  if (kind == "path") text = field(tool == "NotebookEdit" ? "notebook_path" : tool ~ /^(Grep|Glob)$/ ? "path" : "file_path")
  if (kind == "path") return text ~ /^\// ? text : ENVIRON["CLAUDE_PROJECT_DIR"] "/" text
  text = field(kind == "command" ? "command" : "url")
  if (text == "") refuse("The call could not be read.")
  if (kind == "command") return text
  text = tolower(text)
  if (!sub(/^https?:\/\//, "", text) || text !~ /^[a-z0-9._-]+(:[0-9]+)?([\/?#]|$)/) refuse("Use a plain http or https address.")
  sub(/\.?([:\/?#].*)?$/, "", text)
  return text
}

# Puts the scopes of the rules for this tool in `scopes`, and tells whether a rule names all of the tool.
function select(text, scopes, isDeny,    rules, count, i, name, at, isWhole) {
  count = split(text, rules, "\n")
  for (i = 1; i <= count; i++) {
    at = index(rules[i], "("); name = at ? substr(rules[i], 1, at - 1) : rules[i]
    if (isDeny && at && (name "." tool) ~ /^(Edit\.(Write|NotebookEdit)|Read\.(Grep|Glob)|Bash\.Monitor)$/) name = tool
    if (!wildcard(name, tool) && !(name ~ /^mcp__/ && index(tool, name "__") == 1 && name !~ /^mcp__.+__/)) continue
    if (at) add(scopes, substr(rules[i], at + 1, length(rules[i]) - at - 1)); else isWhole = 1
  }
  return isWhole
}
function isAllowed(text,    i) {
  for (i = 1; i <= allowed[0]; i++) if (covers(allowed[i], text)) return 1
}
function isDenied(scope,    i, bare) {
  if (kind == "path" && coversPath(scope, value, 0)) return 1
  if (kind == "command" && scope ~ /[;&|]/ && covers(scope, value)) return 1
  for (i = 1; i <= every[0]; i++) {
    bare = every[i]; if (kind == "command") sub(/^[^ ]*\//, "", bare)
    if (covers(scope, every[i]) || covers(scope, bare)) return 1
  }
}
function covers(scope, text,    names, i) {
  if (kind == "path") return coversPath(scope, text, 1)
  if (kind == "domain") { sub(/^domain: */, "", scope); return wildcard(tolower(scope), text) }
  if (kind == "command") return coversWords(scope, text)
  for (i = split(tolower(scope), names, / *, */); i > 0; i--) if (coversWords(names[i], text)) return 1
}
function coversWords(scope, text) {
  sub(/:\*$/, " *", scope); gsub(/["\047]/, "", scope); gsub(/["\047]/, "", text)
  return wildcard(scope, text) || scope == text " *"
}
function literal(char) { return char ~ /[][\\^$.|?*+(){}]/ ? "\\" char : char }
function wildcard(pattern, text,    i, char, regex) {
  pattern = replace(pattern, "[*]", "\001")
  for (i = 1; (char = substr(pattern, i, 1)) != ""; i++) regex = regex (char == "*" ? ".*" : literal(char == "\001" ? "*" : char))
  return text ~ ("^" regex "$")
}
