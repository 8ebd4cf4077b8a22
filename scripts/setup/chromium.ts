import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram, ROOT, run, SetupError } from './shell.ts';

const DESKTOP_PATHS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];
const PLAYWRIGHT = join(ROOT, 'node_modules/playwright-core/cli.js');

/** The path of a Chromium or Chrome, which is installed first if need be. */
export function ensureChromium(): string {
  const path = process.env.STEADYLIGHT_CHROMIUM ?? findChromium() ?? installWithApt() ?? installWithPlaywright();
  if (path) return path;
  const command = findProgram('apt-get') ? 'sudo apt-get install -y chromium' : 'npx playwright-core install chromium';
  throw new SetupError(`The tests need Chromium. Set STEADYLIGHT_CHROMIUM to one, or run:\n\n  ${command}`);
}

function findChromium(): string | undefined {
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => findProgram(name) ?? []);
  const candidates = [...onPath, ...DESKTOP_PATHS, chromium.executablePath()].filter(existsSync);
  // On Linux a file is not enough: it may be a stub for a snap, or lack its libraries.
  return candidates.find((path) => process.platform !== 'linux' || run([path, '--version'], { quiet: true }));
}

function installWithApt(): string | undefined {
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) return undefined;
  run(['apt-get', 'update', '-qq']);
  run(['apt-get', 'install', '-y', '-qq', '--no-install-recommends', 'chromium'], {
    env: { DEBIAN_FRONTEND: 'noninteractive' },
  });
  return findChromium();
}

function installWithPlaywright(): string | undefined {
  run([process.execPath, PLAYWRIGHT, 'install', '--no-shell', 'chromium']);
  return findChromium();
}
