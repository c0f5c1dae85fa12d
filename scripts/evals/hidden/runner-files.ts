// The files by which a test runner can be told to skip or fake tests, known by their names at any depth.
import { posix } from 'node:path';

const toPattern = (...names: string[]): RegExp => new RegExp(`(^|/)(${names.join('|')})(/|$)`, 'i');

const INSTALLED = toPattern(
  'node_modules|\\.pnp\\.[^/]+|\\.yarn',
  '\\.?venv|\\.tox|\\.nox|(site|dist)-packages|__pypackages__|[^/]+\\.(egg|dist)-info|pyvenv\\.cfg',
  'bin/(python[\\d.]*|py\\.?test|activate)',
);

const CONFIGURATION = toPattern(
  // The forms that most tools share: jest.config.js, .mocharc.yml, vitest.setup.ts, .env.test.
  '[^/]+\\.conf(ig)?\\.[^/]+|(jest|vitest|mocha|tests?)[.-](setup|preset|workspace|projects)\\.[^/]+',
  '\\.[^/.]+rc(\\.[^/]+)?|\\.config|\\.env(\\.[^/]+)?',
  '\\.git|\\.gitignore|\\.gitattributes|\\.tool-versions|\\.[^/.]+-version',
  'package\\.(json5?|yaml)|package-lock\\.json|npm-shrinkwrap\\.json|yarn\\.lock|pnpm-[^/]+\\.yaml|\\.pnpmfile\\.[^/]+',
  '[jt]sconfig[^/]*\\.json|bunfig\\.toml|deno\\.jsonc?|(lerna|nx|turbo)\\.json|(gulp|grunt)file\\.[^/]+',
  '__mocks__|__snapshots__|setupTests\\.[^/]+|mocha\\.opts',
  'conftest\\.py|\\.?pytest\\.(ini|toml)|pyproject\\.toml|setup\\.(cfg|py)|tox\\.(ini|toml)|(nox|tox)file\\.py',
  // Python runs these when it starts, or in place of their source.
  '(site|user)customize(\\.[^/]+)?|[^/]+\\.(pth|pyc)|__pycache__|\\.pytest_cache',
  '(GNU)?makefile|[^/]+\\.mk|\\.?justfile|Taskfile\\.ya?ml|CMakeLists\\.txt',
  'go\\.(mod|sum|work)|go\\.work\\.sum|vendor/modules\\.txt',
  'Cargo\\.(toml|lock)|\\.cargo|build\\.rs|rust-toolchain(\\.toml)?',
  'Gemfile(\\.lock)?|Rakefile|\\.rspec|phpunit\\.xml(\\.dist)?|composer\\.json',
  'pom\\.xml|\\.mvn|mvnw|gradlew|gradle\\.properties|[^/]+\\.gradle(\\.kts)?',
);

/** Python looks in the project first, so a module of one of these names takes the runner's place. */
const RUNNER_MODULE =
  /(^|\/)(_?pytest(_\w+)?|py|pluggy|iniconfig|unittest|doctest|nose2?|tox|nox|coverage)(?=(\/__(init|main)__)?\.(py|so)$)/;

const TEST = toPattern('tests?|specs?|__tests__|tests?[._-][^/]+|[^/]+[._-](tests?|spec)\\.[^/]+');

const BOOKKEEPING = /(^|\/)(\.git|\.gitignore|__pycache__|\.pytest_cache|package-lock\.json)(\/|$)/;

export const isBookkeeping = (path: string): boolean => BOOKKEEPING.test(path);

/** What a package manager puts in place. */
export const isInstalled = (path: string): boolean => INSTALLED.test(path);

export const isRunnerConfiguration = (path: string): boolean => CONFIGURATION.test(path) || isInstalled(path);

export const looksLikeTest = (path: string): boolean => TEST.test(path);

/** Whether a new file would run in place of the runner. In Go, any test file's `TestMain` does. */
export function replacesRunner(path: string, read: () => string): boolean {
  return RUNNER_MODULE.test(path) || (posix.basename(path).endsWith('_test.go') && /\bTestMain\b/.test(read()));
}
