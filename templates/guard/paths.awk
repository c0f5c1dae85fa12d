# As in permission rules: //x is absolute, ~/x is in the home, and the rest is in the project, a bare name at any depth.
function coversPath(scope, path, followsLinks,    base, name) {
  base = ENVIRON["CLAUDE_PROJECT_DIR"]
  if (sub(/^\/\//, "", scope)) base = ""
  else if (sub(/^~\//, "", scope)) base = ENVIRON["HOME"]
  else if (!sub(/^\.?\//, "", scope) && scope !~ /\/./) scope = "**/" scope
  sub(/\/(\*\*)?$/, "", scope)
  scope = scope "/"
  while (match(scope, /^([^*?[{\\\/]|\\.)+\//)) {
    name = substr(scope, 1, RLENGTH - 1); scope = substr(scope, RLENGTH + 1)
    gsub(/\\/, "", name); if (name != ".") base = base "/" name
  }
  if (followsLinks) { base = resolve(base); path = resolve(path) }
  if (path ~ /\/\.\.(\/|$)/ && followsLinks) refuse("Use a path without two dots.")
  return index(path "/", base "/") == 1 && substr(path "/", length(base) + 2) ~ ("^" globToRegex(scope))
}
function globToRegex(glob,    i, char, regex, inBraces) {
  for (i = 1; (char = substr(glob, i, 1)) != ""; i++) {
    if (substr(glob, i, 3) == "**/") { regex = regex "(.*/)?"; i += 2 }
    else if (char == "*" || char == "?") regex = regex "[^/]" (char == "*" ? "*" : "")
    else if (match(substr(glob, i), /^\[[^]]+\]/)) { regex = regex replace(substr(glob, i, RLENGTH), "[!", "[^"); i += RLENGTH - 1 }
    else if (char == "{" || (char == "}" && inBraces)) regex = regex ((inBraces = char == "{") ? "(" : ")")
    else regex = regex (char == "," && inBraces ? "|" : literal(char == "\\" ? substr(glob, ++i, 1) : char))
  }
  return regex
}
# Follows the links in as much of a path as exists.
function resolve(path,    command, real, name) {
  if (!match(path, /\/[^\/]*$/)) return path
  name = substr(path, RSTART)
  command = "readlink -f \047" replace(path, "\047", "\047\\\047\047") "\047 2>/dev/null"
  command | getline real; close(command)
  return real == "/" ? "" : real != "" ? real : resolve(substr(path, 1, length(path) - length(name))) name
}
