// Prints each test's outcome as the sandbox does.
export default async function* report(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const isSkipped = data.skip !== undefined;
    const isAside = isSkipped || data.todo !== undefined;
    yield isAside
      ? `– ${data.name} (${isSkipped ? 'skipped' : 'todo'})\n`
      : `${type === 'test:pass' ? '✓' : '✕'} ${data.name}\n`;
  }
}
