// A real journald, with the agent following it.
import { setTimeout as sleep } from 'node:timers/promises';
import { syntheticHost } from '../tools/synthetic/index.ts';
import { startCli, until } from '../test/support/cli.ts';
import { startJournald, type Journald } from '../test/support/journald.ts';
import { cpuOf, peakMemory } from './measure.ts';
import { startAgent, SUBSCRIPTION, table, topic, TOPIC, type Result, type Setting } from './setting.ts';

/** Start-up, compiling and the first collection of garbage are over by then. */
const SETTLE_SECONDS = 30;
const MEASURE_SECONDS = 30;
/** A full collection is a fifth of 30 seconds' allowance, so one more or less must not decide the figure. */
const BUSY_SECONDS = 120;

export async function logAtRate(journald: Journald, seed: number, perSecond: number, seconds: number) {
  const start = performance.now();
  let sent = 0;
  for (const { fields } of syntheticHost(seed, perSecond * seconds)) {
    await sleep(start + (1000 * sent++) / perSecond - performance.now());
    journald.log({ ...fields, SENT: String(Date.now()) });
  }
}

async function shareOfCore(pid: number, work: () => Promise<unknown>) {
  const [cpu, start] = [cpuOf(pid), performance.now()];
  await work();
  return (100 * (cpuOf(pid) - cpu)) / ((performance.now() - start) / 1000);
}

export function percentile99(values: number[]) {
  return values.sort((a, b) => a - b)[Math.floor(values.length * 0.99)]!;
}

export async function* live({ seed }: Setting): AsyncGenerator<Result> {
  const journald = await startJournald();
  const { pubsub, env } = await topic();
  pubsub.createSubscription('bench', 'journal', 'journal-bigquery');
  const { bigquery, to } = await table({ keep: false });
  const delays: number[] = [];
  bigquery.onRows = (_, rows) => {
    for (const row of rows) {
      const { SENT } = JSON.parse(row.untrusted as string);
      if (SENT) delays.push((Date.now() - Number(SENT)) / 1000);
    }
  };
  const subscriber = startCli(['subscribe', '--from', SUBSCRIPTION, ...to], { env });
  const agent = startAgent(journald.directory, TOPIC, { env });
  await sleep(SETTLE_SECONDS * 1000);
  const idle = await shareOfCore(agent.pid, () => sleep(MEASURE_SECONDS * 1000));
  yield { what: 'Agent CPU, idle', ours: idle, unit: '% of a core', target: 0.1 };

  await logAtRate(journald, seed, 100, SETTLE_SECONDS);
  const busy = shareOfCore(agent.pid, () => logAtRate(journald, seed + 1, 100, BUSY_SECONDS));
  const memory = await peakMemory(agent.pid, busy);
  yield { what: 'Agent CPU, 100 entries a second', ours: await busy, unit: '% of a core', target: 1 };
  yield { what: 'Agent memory, 100 entries a second', ours: memory, unit: 'MB', target: 100 };
  await until('every row', () => delays.length === 100 * (SETTLE_SECONDS + BUSY_SECONDS));
  yield { what: 'Log call to row in BigQuery, p99', ours: percentile99(delays), unit: 's', target: 1.5 };
  await Promise.all([agent.stop(), subscriber.stop()]);
  await Promise.all([journald.stop(), pubsub.close(), bigquery.close()]);
}
