# Adds the commands of a line to `typed` as they stand, and to `every` with those that they start.
# Sets `unsafe` for syntax by which a command within a scope could do something else.
function splitLine(line, isTop,    i, char, rest, quote, word, inWord, words, pending) {
  line = line "\n"
  for (i = 1; (char = substr(line, i, 1)) != ""; i++) {
    if (quote == "\047") { if (char == quote) quote = ""; else word = word char; continue }
    if (char == "\\") {
      char = substr(line, ++i, 1)
      if (char != "\n") { word = word (quote && char !~ /["\\$`]/ ? "\\" : "") char; inWord = 1 }
      else if (substr(line, i - 2, 1) ~ /[$<>&]/) unsafe = "a line break inside an operator"
      continue
    }
    rest = char ~ /[$`<>&#]/ ? substr(line, i) : ""
    if (rest ~ /^(`|\$[({[])/ || (!quote && rest ~ /^\$\047/)) unsafe = "substitution"
    if (quote) {
      if (char == quote) quote = ""; else word = word char
      splitSubstitution(rest)
    } else if (char == "\"" || char == "\047") { quote = char; inWord = 1 }
    else if (char == "#" && !inWord) i += index(rest, "\n") - 2
    else if (match(rest, /^<<-?[ \t]*(\047[A-Za-z0-9_]+\047|"[A-Za-z0-9_]+"|[A-Za-z0-9_]+)[ \t\n;&|)]/)) {
      add(pending, substr(rest, 1, RLENGTH - 1)); i += RLENGTH - 2
    } else if (match(rest, /^(>&[12]|&?>>? ?\/dev\/null)[ \t\n;&|]/)) {
      i += RLENGTH - 2
      if (word ~ /^[12]$/) { word = ""; inWord = 0 }
    } else if (match(rest, /^(<<<|<<|[<>]&|&>|<>|[<>])/)) {
      if (substr(rest, 1, RLENGTH) !~ /^(<|<<<)$/ || rest ~ /^< *["\047]?\/dev\//) unsafe = "redirection"
      word = word substr(rest, 1, RLENGTH); inWord = 1; i += RLENGTH - 1
    } else if (char ~ /[ \t\n;&|()`]/) {
      if (inWord) add(words, word)
      word = ""; inWord = 0
      if (char ~ /[()]/ && !unsafe) unsafe = "parentheses"
      if (char ~ /[ \t]/) continue
      if (isTop && words[0]) add(typed, joinWords(words, 1))
      if (words[0] && words[1] ~ / /) unsafe = "a space in the name of a program"
      unwrap(words, 1); words[0] = 0
      if (char == "\n") i += skipDocuments(substr(line, i + 1), pending)
    } else { word = word char; inWord = 1 }
  }
  if (quote || inWord || words[0]) { unsafe = "an open quote"; add(words, word); unwrap(words, 1) }
}
function splitSubstitution(text) {
  if (match(text, /^\$\([^()]*/)) splitLine(substr(text, 3, RLENGTH - 2))
  else if (match(text, /^`[^`]*`/)) splitLine(substr(text, 2, RLENGTH - 2))
}
# The length of the here-documents that `text` starts with.
function skipDocuments(text, pending,    i, mark, at, size, row, j) {
  for (i = 1; i <= pending[0]; i++) {
    mark = pending[i]; gsub(/[^A-Za-z0-9_]/, "", mark)
    while ((at = index(text, "\n"))) {
      row = substr(text, 1, at - 1); text = substr(text, at + 1); size += at
      if (pending[i] ~ /^<<-/) sub(/^\t+/, "", row)
      if (row == mark) break
      if (pending[i] ~ /["\047]/ || row !~ /[$`\\]/) continue
      unsafe = "substitution"
      for (j = 1; j < at; j++) splitSubstitution(substr(row, j))
    }
  }
  pending[0] = 0
  return size
}
function joinWords(words, from,    text) {
  for (text = words[from]; from < words[0];) text = text " " words[++from]
  return text
}
function after(words, from, flag) {
  while (from <= words[0] && words[from] !~ flag) from++
  return from + 1
}
function unwrap(words, from,    program) {
  while (from <= words[0] && words[from] ~ /^([!{]|if|then|elif|else|while|until|do|[A-Za-z0-9_]+=.*)$/) from++
  if (from > words[0]) return
  add(every, joinWords(words, from))
  program = words[from++]; sub(/.*\//, "", program)
  if (program ~ /^(ba|z|da)?sh$/ && (from = after(words, from, "^-[a-z]*c$")) <= words[0]) splitLine(words[from])
  if (program == "eval" && from <= words[0]) splitLine(joinWords(words, from))
  if (program == "find") unwrap(words, after(words, from, "^-exec(dir)?$"))
  if (program !~ /^(sudo|env|time|timeout|nice|nohup|command|exec|xargs|stdbuf)$/) return
  if (program == "command" && words[from] ~ /^-[vV]$/) return
  while (from <= words[0] && words[from] ~ /^(-.*|[0-9.]+[smhd]?|[{][}])$/) from++
  unwrap(words, from)
}
