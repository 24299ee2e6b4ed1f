import http from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

const routes = {
  async '/echo'(req, res) {
    res.setHeader('X-Seen', [req.method, req.headers['content-length'], req.socket.remoteAddress].join());
    res.writeHead(201, 'Made', { 'X-Had': String(res.hasHeader('x-seen')) }).end(await text(req));
  },
  '/events'(req, res) {
    const pieces = [];
    req.setEncoding('utf8').on('data', (piece) => pieces.push(piece));
    req.on('end', () => res.end(`${typeof pieces[0]} ${http.STATUS_CODES[404]} ${res.headersSent}`));
  },
  '/piped': (req, res) => Readable.from(['a', 'b']).pipe(res),
  '/empty'(req, res) {
    res.statusCode = 204;
    res.end();
  },
  '/late'(req, res) {
    res.write('sent ');
    try {
      res.setHeader('X-Late', '1');
    } catch (error) {
      res.end(error.code);
    }
  },
};

http.createServer((req, res) => routes[req.url](req, res)).listen(3000);
