// Drives WebKitGTK over WebDriver, because Playwright cannot drive a stock WebKit.
import { spawn } from 'node:child_process';
import { By, Builder, error } from 'selenium-webdriver';
import { freePort, PROGRAM, untilListening } from '../node/support.mjs';

const PATIENCE_MS = 60_000;

/** Gives the address of a program that it has started. `stops` gets the way to end it. */
async function startOnFreePort(stops, command) {
  const port = await freePort();
  const [program, ...args] = command(port);
  const child = spawn(program, args, { stdio: 'ignore' });
  stops.push(() => child.kill());
  await untilListening(port, child);
  return `http://127.0.0.1:${port}`;
}

/** Runs in the page. It waits for a frame, in which the page may still scroll in answer to the last press. */
function aimAt(button, done) {
  window.wasPressed = false;
  button.addEventListener('click', () => (window.wasPressed = true), { once: true });
  const centre = () => {
    button.scrollIntoView({ block: 'center', behavior: 'instant' });
    done();
  };
  requestAnimationFrame(() => setTimeout(centre));
}

/** A new browser with empty storage, and the course to go with it, until the test ends. It needs a display, such as `xvfb-run` gives. */
export async function openBrowser(t) {
  const stops = [];
  t.after(async () => {
    for (const stop of stops.toReversed()) await stop();
  });
  const site = await startOnFreePort(stops, (port) => [PROGRAM, 'open', '--port', String(port)]);
  const service = await startOnFreePort(stops, (port) => ['WebKitWebDriver', `--port=${port}`]);
  const driver = await new Builder().usingServer(service).withCapabilities({ browserName: 'MiniBrowser' }).build();
  stops.push(() => driver.quit());
  await driver.manage().window().setRect({ width: 1440, height: 1000 });

  /** Tries again until `attempt` gives something. The page may replace an element at any time. */
  const until = (attempt, what) =>
    driver.wait(
      () => attempt().catch((thrown) => (thrown instanceof error.WebDriverError ? undefined : Promise.reject(thrown))),
      PATIENCE_MS,
      what,
      50,
    );
  const textOf = (selector) =>
    driver.executeScript((all) => [...document.querySelectorAll(all)].at(-1)?.textContent ?? '', selector);

  return {
    driver,
    textOf,
    async open(path) {
      await driver.get(new URL(path, site).href);
      await until(() => driver.findElement(By.css('[data-ready] .cm-editor, .doctor textarea')), `${path} to be ready`);
    },
    /** Waits until the last element that fits the selector holds the text. */
    async sees(selector, text) {
      await until(async () => (await textOf(selector)).includes(text)).catch(async () => {
        throw new Error(`${selector} should hold "${text}", but holds "${await textOf(selector)}"`);
      });
    },
    press: (name, within = 'body') =>
      until(async () => {
        const button = await driver
          .findElement(By.css(within))
          .findElement(By.xpath(`.//button[normalize-space()="${name}"]`));
        await driver.executeAsyncScript(aimAt, button);
        await button.click();
        // WebDriver clicks a point, and reports success even if the button has moved away from it.
        return driver.executeScript(() => window.wasPressed);
      }, `the button ${name}`),
    /** Replaces the text as a paste would. */
    write: (text, selector = '.cm-content') =>
      driver.executeScript(
        (field, pasted) => {
          const target = document.querySelector(field);
          target.focus();
          if (target.matches('textarea')) {
            target.value = pasted;
            return target.dispatchEvent(new Event('input', { bubbles: true }));
          }
          target.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', ctrlKey: true, bubbles: true }));
          const clipboardData = new DataTransfer();
          clipboardData.setData('text/plain', pasted);
          target.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
        },
        selector,
        text,
      ),
  };
}
