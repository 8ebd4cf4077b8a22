import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, installFromCondaForge, run, SetupError, TOOLCHAIN } from './shell.mjs';

const PREFIX = join(TOOLCHAIN, 'python');
const INTERPRETERS = ['bin/python', 'python.exe', 'Scripts/python.exe'].map((path) => join(PREFIX, path));
const INSTALL_REQUIREMENTS = `
import subprocess, sys, tomllib
project = tomllib.load(open('training-bridge/pyproject.toml', 'rb'))['project']
wanted = project['dependencies'] + project['optional-dependencies']['dev']
flags = ['--quiet', '--disable-pip-version-check', '--no-warn-script-location', '--root-user-action=ignore']
sys.exit(subprocess.call([sys.executable, '-m', 'pip', 'install', *flags, *wanted], stdout=sys.stderr))`;

/** The path of a Python with the training bridge's requirements. One named by STEADYLIGHT_PYTHON is left as it is. */
export function ensurePython() {
  if (process.env.STEADYLIGHT_PYTHON) return process.env.STEADYLIGHT_PYTHON;
  const python = INTERPRETERS.find(existsSync) ?? createEnvironment();
  if (run([python, '-c', INSTALL_REQUIREMENTS], { title: 'pip install (training-bridge requirements)' })) return python;
  throw new SetupError(
    `pip failed. Mend the cause above, or run:\n\n  ${python} -m pip install "./training-bridge[dev]"`,
  );
}

function createEnvironment() {
  // PyPI's torch brings gigabytes of CUDA that the tests do not use.
  if (installFromCondaForge(PREFIX, ['python=3.12', 'pytorch-cpu', 'numpy', 'pip']) || createVenv()) {
    return INTERPRETERS.find(existsSync);
  }
  rmSync(PREFIX, { recursive: true, force: true });
  const command = findProgram('apt-get') ? ' Run:\n\n  sudo apt-get install -y python3-venv' : '';
  throw new SetupError(`The tests need Python 3.11 or later with its venv module, or micromamba.${command}`);
}

function createVenv() {
  const python = ['python3', 'python3.13', 'python3.12', 'python3.11', 'python'].find((name) =>
    run([name, '-c', 'import ensurepip, tomllib'], { quiet: true }),
  );
  return python !== undefined && run([python, '-m', 'venv', PREFIX]);
}
