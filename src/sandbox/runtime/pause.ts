// Web Crypto works on other threads, so a program that waits for it looks idle. A pause outlasts that work.

const underWay = new Set<Promise<unknown>>();
const subtle: Record<string, (...args: unknown[]) => Promise<unknown>> = Object.getPrototypeOf(crypto.subtle);

for (const [name, operation] of Object.entries(subtle)) {
  subtle[name] = (...args) => {
    const work = operation.apply(crypto.subtle, args).finally(() => underWay.delete(work));
    underWay.add(work);
    return work;
  };
}

export async function pause(ms: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  if (underWay.size > 0) await pause(1);
}
