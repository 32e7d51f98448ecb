const DEFAULT_PORTS: Readonly<Record<string, number>> = { 'https:': 443, 'nats:': 4222, 'tls:': 4222 };

export function portOf(url: string | URL): number {
  const { port, protocol } = new URL(url);
  return Number(port || DEFAULT_PORTS[protocol] || 80);
}
