// A pretend reverse proxy. The MCP server is mcp.internal.
export default {
  async fetch(request: Request) {
    const { method, headers } = request;
    const body = method === 'POST' ? await request.text() : null;
    const sent = { method, headers, body };

    const reply = await fetch('http://mcp.internal/mcp', sent);
    return new Response(await reply.text(), reply);
  },
};
