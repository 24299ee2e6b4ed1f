
// server.ts makes one server, which can hold one connection, so each further one takes a fresh import.
let imports = 0;
async function createServer() {
  const { NAME: fresh } = await import(`./server.ts?${++imports}`);
  await fresh.close();
  return fresh;
}
