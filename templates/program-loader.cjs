// Travels inside a hook's command. The agent may be able to edit a program's file, so that runs only with the hash that
// it had. Git may have changed its line ends.
const fs = require('node:fs');
const file = process.argv[1];
const code = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : '';
if (require('node:crypto').createHash('sha256').update(code).digest('hex') !== '{{digest}}') {
  console.error(file, 'is missing or was edited. Restore it from git, or deliver the agent again.');
  process.exit(2);
}
Function('require', code)(require);
