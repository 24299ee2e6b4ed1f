import { randomInt } from 'node:crypto';
import { defineConfig } from '@playwright/test';
import { FIREFOX, PROGRAM, QUICK_CHROMIUM } from '../node/support.mjs';

const PORT = Number(process.env.TEST_PORT ?? 8391);

// The workers inherit it, so it is drawn and printed once.
if (!process.env.SEED) {
  process.env.SEED = String(randomInt(2 ** 31));
  console.log(`To repeat this run's draws, set SEED=${process.env.SEED}`);
}

const NO_EMULATION = { colorScheme: null, reducedMotion: null, forcedColors: null, contrast: null };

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
    { name: 'chromium', use: { launchOptions: { executablePath: QUICK_CHROMIUM } } },
    {
      name: 'firefox',
      grep: /@main/,
      // The stock browser, over WebDriver BiDi, which cannot emulate media features.
      // Playwright 1.65 and later ask for that even when told not to, which is why package.json has 1.64.
      use: {
        browserName: 'firefox',
        channel: 'moz-firefox',
        ...NO_EMULATION,
        launchOptions: { executablePath: FIREFOX, firefoxUserPrefs: { 'ui.prefersReducedMotion': 1 } },
      },
    },
  ],
});
