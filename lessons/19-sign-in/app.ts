// The website of the client's maker. It serves the Client ID
// Metadata Document, and nothing else.
const { BREAK } = process.env;
const port = BREAK === 'redirect' ? 9999 : 8400;
const file = BREAK === 'document' ? 'old.json' : 'client.json';

export default {
  fetch(request: Request) {
    if (new URL(request.url).pathname !== '/client.json')
      return new Response('Not found', { status: 404 });
    return Response.json({
      client_id: `https://app.example/${file}`,
      client_name: 'Chat',
      redirect_uris: [`http://127.0.0.1:${port}/callback`],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    });
  },
};
