// Prometheus's text format: https://prometheus.io/docs/instrumenting/exposition_formats/

export type Labels = Readonly<Record<string, string>>;

/** Counts values by the first bound that they do not exceed. */
export class Histogram {
  readonly #bounds: readonly number[];
  readonly #counts: number[];
  #sum = 0;

  constructor(bounds: readonly number[]) {
    this.#bounds = [...bounds, Infinity];
    this.#counts = this.#bounds.map(() => 0);
  }

  observe(value: number): void {
    this.#counts[this.#bounds.findIndex((bound) => value <= bound)]!++;
    this.#sum += value;
  }

  lines(name: string, labels: Labels): string[] {
    let count = 0;
    const buckets = this.#bounds.map((bound, index) => {
      count += this.#counts[index]!;
      return line(`${name}_bucket`, { ...labels, le: bound === Infinity ? '+Inf' : String(bound) }, count);
    });
    return [...buckets, line(`${name}_sum`, labels, this.#sum), line(`${name}_count`, labels, count)];
  }
}

export interface Family {
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  samples: [Labels, number | Histogram][];
}

export function formatFamilies(families: readonly Family[]): string {
  const lines = families.flatMap(({ name, type, help, samples }) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.flatMap(([labels, value]) =>
      typeof value === 'number' ? [line(name, labels, value)] : value.lines(name, labels),
    ),
  ]);
  return `${lines.join('\n')}\n`;
}

function line(name: string, labels: Labels, value: number): string {
  const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
  return pairs.length === 0 ? `${name} ${value}` : `${name}{${pairs.join(',')}} ${value}`;
}
