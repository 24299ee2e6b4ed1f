// A stand-in for Ada and her browser. Post it a URL. It opens
// that, presses Allow, and says where it was sent next. A real
// browser would go there, to the client's own listener.
const { BREAK } = process.env;
const headers = { Cookie: 'user=ada' };
let firstState: string | undefined;

export default {
  async fetch(request: Request) {
    const url = new URL(await request.text());
    // The code will belong to someone else's verifier.
    if (BREAK === 'verifier')
      url.searchParams.set('code_challenge', 'x'.repeat(43));

    let response = await fetch(url, {
      headers,
      redirect: 'manual',
    });
    const page = await response.text();
    const ticket = page.match(/"ticket" value="(.+?)"/)?.[1];
    if (ticket) {
      const answer = BREAK === 'consent' ? 'deny' : 'allow';
      response = await fetch(new URL('/consent', url), {
        method: 'POST',
        headers,
        body: new URLSearchParams({ ticket, answer }),
        redirect: 'manual',
      });
      await response.text();
    }

    const location = response.headers.get('Location');
    if (location) return new Response(tamper(new URL(location)));
    const words = page.replace(/<.*?>/g, '');
    return new Response(`The browser is stuck at: ${words}`, {
      status: 400,
    });
  },
};

function tamper(callback: URL) {
  const query = callback.searchParams;
  firstState ??= query.get('state') ?? '';
  if (BREAK === 'state') query.set('state', 'not-yours');
  if (BREAK === 'old-state') query.set('state', firstState);
  if (BREAK === 'no-state') query.delete('state');
  if (BREAK === 'iss') query.set('iss', 'https://other.example');
  if (BREAK === 'no-iss') query.delete('iss');
  return callback.href;
}
