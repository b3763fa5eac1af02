// What common programs print, for the bundled dictionary alone: no scene plays it. A line is one value. Spaces and
// tabs count, and lines keep the order that they are logged in, so that one match can span several.
import type { Batch } from '../../../src/batch/batch.ts';
import { BatchBuilder } from '../../../src/batch/builder.ts';
import { DAEMONS } from './daemons.ts';
import { DESKTOP } from './desktop.ts';
import { FIELD_NAMES, FIELD_VALUES } from './fields.ts';
import { HARDWARE } from './hardware.ts';
import { KERNEL_CORE } from './kernel-core.ts';
import { KERNEL_DRIVERS } from './kernel-drivers.ts';
import { NETWORKING } from './networking.ts';
import { SECURITY } from './security.ts';
import { SYSTEMD, SYSTEMD_CODE } from './systemd.ts';
import { INITRD_UNITS, SYSTEM_UNITS, USER_UNITS } from './units.ts';

/** The likeliest last, where a match is cheapest. */
const TOPICS = [
  DESKTOP,
  USER_UNITS,
  HARDWARE,
  KERNEL_DRIVERS,
  KERNEL_CORE,
  INITRD_UNITS,
  SECURITY,
  NETWORKING,
  DAEMONS,
  SYSTEM_UNITS,
  SYSTEMD,
  SYSTEMD_CODE,
  FIELD_VALUES,
];

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line !== '');

function batchOfValues(topic: string): Batch {
  const builder = new BatchBuilder();
  for (const line of linesOf(topic)) {
    builder.add('MESSAGE', false, line);
    builder.endEntry(0, 0, 0);
  }
  return builder.build('journal');
}

function batchOfNames(names: string): Batch {
  const builder = new BatchBuilder();
  // A number leaves nothing in the text section.
  for (const name of names.split(' ')) builder.add(name, name.startsWith('_'), '0');
  builder.endEntry(0, 0, 0);
  return builder.build('journal');
}

export function vocabulary(): Batch[] {
  return [...TOPICS.map(batchOfValues), ...linesOf(FIELD_NAMES).map(batchOfNames)];
}
