import { defineConfig } from '@playwright/test';
import { CHROMIUM, FIREFOX, PROGRAM } from '../node/support.mjs';

const PORT = Number(process.env.TEST_PORT ?? 8391);

export default defineConfig({
  outputDir: '../../test-results',
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: Number(process.env.PATIENCE ?? 20_000) },
  reporter: 'list',
  webServer: { command: `${PROGRAM} open --port ${PORT}`, cwd: '../..', port: PORT },
  use: {
    baseURL: `http://127.0.0.1:${PORT}`,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
  },
  projects: [
    { name: 'chromium', use: { launchOptions: { executablePath: CHROMIUM } } },
    {
      name: 'firefox',
      grep: /@main/,
      use: { browserName: 'firefox', channel: 'moz-firefox', launchOptions: { executablePath: FIREFOX } },
    },
  ],
});
