// Answers any call with a stream that has keep-alive comments among its events.
const event = (message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
const keepAlive = ': keep-alive\n\n';

export default {
  async fetch(request) {
    const { id, params } = await request.json();
    const { progressToken } = params._meta;
    const method = 'notifications/progress';
    const report = (progress) =>
      progressToken === undefined
        ? ''
        : event({ method, params: { progressToken, progress } });
    const content = [{ type: 'text', text: `${params.arguments.parcel} has arrived` }];
    const reply = event({ id, result: { resultType: 'complete', content } });
    const body = [keepAlive, report(1), keepAlive, report(2), reply].join('');
    return new Response(body, { headers: { 'Content-Type': 'text/event-stream' } });
  },
};
