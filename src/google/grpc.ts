import { format } from 'node:util';
import { grpc, type ClientOptions } from 'google-gax';
import { warnSparingly } from '../telemetry/log.ts';
import { authClientFor } from './credentials.ts';
import { isPlaintext } from './endpoint.ts';
import { checkedProxy } from './proxy.ts';

// Only gRPC's own log says why a proxy refused, and it would print a bare line for each attempt.
if (!process.env.GRPC_VERBOSITY) {
  grpc.setLogger({
    error: (...parts: unknown[]) => warnSparingly('gRPC reports a fault', { cause: format(...parts) }),
  });
}

/** Options for any of Google's gRPC clients. */
export function grpcOptions(projectId: string, endpoint: URL | undefined): ClientOptions {
  const plaintext = isPlaintext(endpoint);
  if (!plaintext) checkedProxy();
  const options: ClientOptions = {
    projectId,
    authClient: authClientFor(endpoint),
    // A connection that died without a word is noticed in about a minute; the clients' own default is five.
    'grpc.keepalive_time_ms': 60_000,
    'grpc.keepalive_timeout_ms': 20_000,
    'grpc.max_reconnect_backoff_ms': 10_000,
    // gRPC's own window lets 64 KB come in a round trip, which is 2 MB a second at 30 ms.
    'grpc-node.flow_control_window': 4 * 1024 * 1024,
    // Nothing reads its statistics, and they cost something on every call.
    'grpc.enable_channelz': 0,
    // A new client must not inherit the stuck connection of the one that it replaces.
    'grpc.use_local_subchannel_pool': 1,
  };
  if (!endpoint) return options;
  return {
    ...options,
    servicePath: endpoint.hostname,
    port: Number(endpoint.port || (plaintext ? 80 : 443)),
    ...(plaintext && { sslCreds: grpc.credentials.createInsecure() }),
  };
}
