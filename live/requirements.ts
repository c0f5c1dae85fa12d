import { findProgram, run } from '../scripts/backends/process.ts';

const PACKAGES = ['gguf', 'huggingface_hub', 'numpy'];

const INSTALL = {
  'llama-server':
    'Install llama.cpp with `brew install llama.cpp` or `conda install -c conda-forge llama.cpp`, and put it on PATH.',
  claude: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  python3: 'It converts the model once. Install Python 3.10 or newer, or pass a GGUF file to --model.',
};

export type Program = keyof typeof INSTALL;

async function findMissingPackages(): Promise<string[]> {
  const script = 'import sys, importlib.util as u; print(*(p for p in sys.argv[1:] if not u.find_spec(p)))';
  const { stdout } = await run(['python3', '-c', script, ...PACKAGES]);
  const missing = stdout.trim();
  const fix = `In a virtual environment, run \`python3 -m pip install ${missing}\`, or pass a GGUF file to --model.`;
  return missing ? [`Python lacks the packages that convert the model. ${fix}`] : [];
}

/** One line for each thing that is missing, with how to install it. */
export async function findMissing(programs: Program[], env = process.env): Promise<string[]> {
  const absent = programs.filter((program) => !findProgram(program, env));
  const hasPython = programs.includes('python3') && !absent.includes('python3');
  return [
    ...absent.map((program) => `${program} was not found. ${INSTALL[program]}`),
    ...(hasPython ? await findMissingPackages() : []),
  ];
}
