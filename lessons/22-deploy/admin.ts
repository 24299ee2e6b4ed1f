// A pretend private service, which trusts whoever can reach it.
export default {
  fetch: () => new Response('Database password: pretend-secret'),
};
