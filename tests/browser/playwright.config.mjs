import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';
import { PROGRAM } from '../node/support.mjs';

const PORT = Number(process.env.TEST_PORT ?? 8391);
const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium || command -v chromium-browser || command -v google-chrome', { encoding: 'utf8' }).trim();

export default defineConfig({
  outputDir: '../../test-results',
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  webServer: { command: `${PROGRAM} open --port ${PORT}`, cwd: '../..', port: PORT },
  use: {
    baseURL: `http://127.0.0.1:${PORT}`,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
    launchOptions: { executablePath },
  },
});
