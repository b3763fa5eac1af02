import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Source } from '../../pipeline/contracts.ts';
import type { Inbox } from '../../pipeline/inbox.ts';
import { Failure, messageOf } from '../../system/errors.ts';
import { ReusableController } from '../../system/spare-controllers.ts';
import { log } from '../../telemetry/log.ts';
import type { Gate } from './push-auth.ts';
import { parsePush } from './push-request.ts';

export interface PushOptions {
  readonly host: string;
  readonly port: number;
  readonly gate: Gate;
  /** A request that has waited this long gets 503. It is well within the ack deadline that `setup` sets. */
  readonly patienceMs?: number;
}

/** A 10 MB message in base64, with its attributes. */
const MAX_BODY_BYTES = 14 * 1024 * 1024;
const MAX_HELD_BYTES = 64 * 1024 * 1024;
const REQUEST_OVERHEAD_BYTES = 8 * 1024;

function answer(response: ServerResponse, status: number, text?: string): void {
  if (!response.headersSent)
    response.writeHead(status, text ? { 'content-type': 'text/plain' } : {}).end(text && `${text}\n`);
}

/** Pub/Sub's push endpoint. Only 204 acknowledges, and it is sent only once the batch is durable. */
export async function openPush(inbox: Inbox, options: PushOptions): Promise<Source & { port: number }> {
  const { host, gate, patienceMs = 45_000 } = options;
  let heldBytes = 0;

  function receive(request: IncomingMessage, response: ServerResponse): void {
    const abandon = ReusableController.take();
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (status: number, text: string): void => {
      chunks.length = 0;
      answer(response, status, text);
      abandon.abort();
    };
    const timer = setTimeout(() => refuse(503, 'The destination has not answered in time.'), patienceMs);
    heldBytes += REQUEST_OVERHEAD_BYTES;
    response.on('close', () => {
      clearTimeout(timer);
      heldBytes -= size + REQUEST_OVERHEAD_BYTES;
      if (!response.headersSent) abandon.abort();
    });
    request.on('data', (chunk: Buffer) => {
      if (abandon.signal.aborted) return;
      size += chunk.length;
      heldBytes += chunk.length;
      chunks.push(chunk);
      if (size > MAX_BODY_BYTES) refuse(413, 'The body is larger than any Pub/Sub message.');
      else if (heldBytes > MAX_HELD_BYTES) refuse(503, 'Too much is waiting for the destination.');
    });
    request.on('end', () => {
      if (abandon.signal.aborted) return;
      const message = parsePush(Buffer.concat(chunks.splice(0)), request.headers);
      if (!message) return answer(response, 400, 'The body is not a Pub/Sub push message.');
      const settle = (durable: boolean): void => {
        // From here on `abandon` may be another request's.
        clearTimeout(timer);
        if (durable) answer(response, 204);
        else answer(response, 503, 'Not stored.');
      };
      inbox.put({ message, abandon, settle });
    });
  }

  // Google's front end keeps idle connections for ten minutes, and must be the one that closes them.
  const server = createServer({ keepAliveTimeout: 620_000 }, (request, response) => {
    if (request.url?.split('?')[0] !== '/') return answer(response, 404, 'Push requests go to /.');
    if (request.method === 'GET' || request.method === 'HEAD') return answer(response, 200, 'ok');
    if (request.method !== 'POST') return answer(response, 405, 'Push requests use POST.');
    // A web page can post to loopback, and its browser says so.
    if (request.headers.origin) return answer(response, 403, 'Push requests do not come from browsers.');
    void gate(request.headers.authorization).then((allowed) => {
      if (!allowed) answer(response, 401, 'A valid OIDC token is required.');
      else if (!response.destroyed) receive(request, response);
    });
  });
  await once(server.listen(options.port, host), 'listening').catch((error: unknown) => {
    throw new Failure(
      `Cannot listen on ${host}:${options.port}: ${messageOf(error)}. Choose another --port or --host.`,
    );
  });
  const { port } = server.address() as AddressInfo;
  log.info({ host, port }, 'Listening for push requests');

  return {
    port,
    deliveries: (stop) => inbox.deliveries(stop),
    async close() {
      const closed = once(server.close(), 'close');
      // Long enough for the last answers to leave; a client that still dawdles is cut off.
      const timer = setTimeout(() => server.closeAllConnections(), 250);
      await closed;
      clearTimeout(timer);
    },
  };
}
