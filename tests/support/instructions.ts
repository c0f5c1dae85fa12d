// The greeter as a project's instruction file.
import { briefOf } from './greeter.ts';

export const RULES = '# Shop\n\n## Tone\n\nAlways answer like a pirate would.\n\n## Tests\n\nRun them with node.\n';

export const instructionsBriefOf = (keys = {}, name = 'greeter') =>
  briefOf(name, { kind: 'instructions', target: 'project', projects: ['shop'], ...keys });
