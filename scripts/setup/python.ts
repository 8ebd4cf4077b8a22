import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installFromCondaForge, run, SetupError, TOOLCHAIN } from './shell.ts';

const VERSION = '3.15';
const PREFIX = join(TOOLCHAIN, 'python');
const INTERPRETERS = ['bin/python', 'python.exe', 'Scripts/python.exe'].map((path) => join(PREFIX, path));
const CHECK_VERSION = `import sys; sys.exit(sys.version_info < (${VERSION.replace('.', ', ')}))`;
const INSTALL_REQUIREMENTS = `
import subprocess, sys, tomllib
project = tomllib.load(open('training-bridge/pyproject.toml', 'rb'))['project']
wanted = project['dependencies'] + project['optional-dependencies']['dev']
flags = ['--quiet', '--disable-pip-version-check', '--no-warn-script-location', '--root-user-action=ignore']
# Compiling all of PyTorch takes longer than installing it, and the tests import a small part.
flags.append('--no-compile')
sys.exit(subprocess.call([sys.executable, '-m', 'pip', 'install', *flags, *wanted], stdout=sys.stderr))`;

/** The path of a Python with the training bridge's requirements. One named by STEADYLIGHT_PYTHON is left as it is. */
export function ensurePython(): string {
  if (process.env.STEADYLIGHT_PYTHON) return process.env.STEADYLIGHT_PYTHON;
  const python = findInterpreter() ?? createEnvironment();
  if (run([python, '-c', INSTALL_REQUIREMENTS], { title: 'pip install (training-bridge requirements)' })) return python;
  throw new SetupError(
    `pip failed. Mend the cause above, or run:\n\n  ${python} -m pip install "./training-bridge[dev]"`,
  );
}

function findInterpreter(): string | undefined {
  return INTERPRETERS.find((path) => existsSync(path) && isRecent(path));
}

function isRecent(python: string): boolean {
  return run([python, '-c', CHECK_VERSION], { quiet: true });
}

/** Replaces whatever is there, such as the environment of an older Python. */
function createEnvironment(): string {
  // conda-forge's pytorch-cpu would spare the gigabytes of CUDA in PyPI's torch, but has no build for this Python.
  for (const create of [createVenv, () => installFromCondaForge(PREFIX, [`python=${VERSION}`, 'pip'])]) {
    rmSync(PREFIX, { recursive: true, force: true });
    const python = create() && findInterpreter();
    if (python) return python;
  }
  rmSync(PREFIX, { recursive: true, force: true });
  throw new SetupError(`The tests need Python ${VERSION} or later with its venv module, or micromamba, on PATH.`);
}

function createVenv(): boolean {
  const python = [`python${VERSION}`, 'python3', 'python'].find(isRecent);
  return python !== undefined && run([python, '-m', 'venv', PREFIX]);
}
