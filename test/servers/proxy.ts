import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { listen } from './http.ts';

const USER = 'pat';
const PASSWORD = 'tr0mb@ne';

/** A company's proxy: it asks for a password, and opens tunnels, here to loopback ports alone. */
export async function startProxy() {
  const { server, url, close } = await listen(async (_, __, response) => void response.writeHead(405).end());
  const token = Buffer.from(`${USER}:${PASSWORD}`).toString('base64');
  const sockets = new Set<Duplex>();
  const tunnels: { target: string; sent: string }[] = [];

  server.on('connect', ({ url: target = '', headers }, client: Duplex) => {
    sockets.add(client.on('error', () => {}));
    if (headers['proxy-authorization'] !== `Basic ${token}`) return client.end('HTTP/1.1 407 Sign in\r\n\r\n');
    const [host, port] = target.split(':');
    if (host !== '127.0.0.1') return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const tunnel = { target, sent: '' };
    tunnels.push(tunnel);
    const upstream = connect(Number(port), host, () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.on('data', (chunk: Buffer) => (tunnel.sent += chunk.toString('latin1')));
      client.pipe(upstream).pipe(client);
    });
    sockets.add(upstream.on('error', () => client.destroy()));
    client.on('close', () => upstream.destroy());
  });

  const withPassword = (password: string) => url.replace('//', `//${USER}:${encodeURIComponent(password)}@`);
  return {
    url: withPassword(PASSWORD),
    withPassword,
    /** The password, in each form in which it could leak. */
    secrets: [PASSWORD, encodeURIComponent(PASSWORD), token],
    tunnels,
    /** The path of each plain HTTP request that it has carried. */
    paths: () => tunnels.flatMap(({ sent }) => sent.match(/(?<=(GET|POST) )\/[\w./-]*(?=\S* HTTP\/1\.1\r)/g) ?? []),
    close() {
      for (const socket of sockets) socket.destroy();
      return close();
    },
  };
}
