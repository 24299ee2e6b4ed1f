// A pretend public site.
export default {
  fetch(request: Request) {
    const { pathname, searchParams } = new URL(request.url);
    // /go?to=URL redirects to any address, as many sites do.
    const to = searchParams.get('to');
    if (pathname === '/go' && to) {
      const status = Number(searchParams.get('status') ?? 302);
      return new Response(null, {
        status,
        headers: { Location: to },
      });
    }
    return new Response(`The page ${pathname}`);
  },
};
