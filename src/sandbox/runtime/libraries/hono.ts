export * as adapter from '@modelcontextprotocol/hono';
export * as core from 'hono';
export * as bodyLimit from 'hono/body-limit';
export * as cors from 'hono/cors';
export * as factory from 'hono/factory';
export * as httpException from 'hono/http-exception';
export * as streaming from 'hono/streaming';
