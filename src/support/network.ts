import { type Dispatcher, EnvHttpProxyAgent, fetch, Pool, type RequestInit } from 'undici';
import * as z from 'zod';
import { InputError } from './errors.ts';

/** A request's own timeouts start only once its tunnel is open, and undici would wait five minutes for that. */
const TUNNEL_TIMEOUT_MS = 10_000;

/** The proxy variables, as they were written. An address may hold a password, so none goes into a message or a log. */
export interface ProxySettings {
  https?: string;
  http?: string;
  /** The hosts that are reached directly. */
  except?: string;
}

function hasReadableCredentials(address: string): boolean {
  try {
    const { username, password, pathname, search, hash } = new URL(address);
    decodeURIComponent(`${username}:${password}`);
    // A bare "/", "?" or "#" in a password ends the host early, so the wrong machine would be called.
    return !`${pathname}${search}${hash}`.includes('@');
  } catch {
    return false;
  }
}

const addressSchema = z
  .string()
  .transform((address) => (address.includes('://') ? address : `http://${address}`))
  .pipe(z.url({ protocol: /^https?$/ }).refine(hasReadableCredentials));

/** Empty for no proxy. Given `undefined`, undici would read this process's variables itself. */
function addressIn(variable: string, value?: string): string {
  if (!value) return '';
  const address = addressSchema.safeParse(value).data;
  if (address) return address;
  throw new InputError(
    `${variable} is not the address of an HTTP proxy. Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with any symbols in the password percent-encoded.`,
  );
}

/** The way out of this machine. Loading undici is slow, so code that every command loads imports this file on demand. */
export const dispatcherFor = ({ https, http, except = '' }: ProxySettings): Dispatcher =>
  new EnvHttpProxyAgent({
    httpsProxy: addressIn('HTTPS_PROXY', https),
    httpProxy: addressIn('HTTP_PROXY', http),
    noProxy: except,
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS }),
  });

/** undici's own `fetch`, since Node's is another version of it and need not understand our dispatcher. */
export function fetchThrough(proxy: ProxySettings): typeof globalThis.fetch {
  const dispatcher = dispatcherFor(proxy);
  // The two declare the same standard types apart.
  return (url, init) => fetch(url as string | URL, { ...(init as RequestInit), dispatcher }) as Promise<Response>;
}
