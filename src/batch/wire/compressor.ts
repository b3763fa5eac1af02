import zstd from 'zstd-napi/binding.js';
import { ByteWriter } from '../byte-writer.ts';
import type { Dictionary } from '../dictionary.ts';

/** On small batches, level 14 saves 1% of the bytes of level 12 for over twice its CPU. */
export const LEVELS = { fast: 1, good: 7, best: 12 } as const;
export type Effort = keyof typeof LEVELS;

/** A block's own code tables pay for themselves from about this size. */
const MIN_BLOCK_BYTES = 1500;

/** Compresses a body into one zstd frame, with a block boundary between sections. */
export class Compressor {
  private readonly contexts = new Map<Effort, zstd.CCtx>();
  private readonly out = new ByteWriter();

  constructor(
    readonly dictionary: Dictionary | undefined,
    private readonly options = { checksum: false },
  ) {}

  /** The frame is valid until the next call. */
  compress(sections: Buffer[], effort: Effort): Buffer {
    const { out } = this;
    const context = this.contextFor(effort);
    const size = totalSize(sections);
    out.length = 0;
    out.reserve(zstd.compressBound(size) + 16 * sections.length);
    context.setPledgedSrcSize(size);
    let pending = 0;
    sections.forEach((section, index) => {
      pending += section.length;
      const next = sections[index + 1];
      const boundary = pending >= MIN_BLOCK_BYTES ? zstd.EndDirective.flush : zstd.EndDirective.continue;
      const directive = next ? boundary : zstd.EndDirective.end;
      if (directive === zstd.EndDirective.flush) pending = 0;
      out.length += context.compressStream2(out.buffer.subarray(out.length), section, directive)[1];
    });
    return out.written();
  }

  private contextFor(effort: Effort): zstd.CCtx {
    let context = this.contexts.get(effort);
    if (!context) {
      this.contexts.set(effort, (context = new zstd.CCtx()));
      context.setParameter(zstd.CParameter.compressionLevel, LEVELS[effort]);
      context.setParameter(zstd.CParameter.dictIDFlag, 0);
      context.setParameter(zstd.CParameter.checksumFlag, Number(this.options.checksum));
      if (this.dictionary) context.loadDictionary(this.dictionary.bytes);
    }
    return context;
  }
}

export function totalSize(sections: Buffer[]): number {
  return sections.reduce((sum, section) => sum + section.length, 0);
}

/** The best level does about 10 MB a second, so this allowance is about 0.1% of a core. */
const BEST_BYTES_PER_SECOND = 12 * 1024;
const BEST_BURST_BYTES = 512 * 1024;

/** What a byte at the middle level takes of that allowance. */
const GOOD_COST = 1 / 25;

function affordable(size: number, allowance: number): Effort {
  if (size <= allowance) return 'best';
  return size * GOOD_COST <= allowance && size <= BEST_BURST_BYTES ? 'good' : 'fast';
}

/** What the budget gives, in the long run, to a body of this size each second. */
export function steadyEffort(size: number): Effort {
  return affordable(size, BEST_BYTES_PER_SECOND);
}

/** Spends CPU on compression only while there is little to compress. A backlog gets the fast level. */
export class EffortBudget {
  private allowance = BEST_BURST_BYTES;
  private updated = performance.now();

  choose(size: number): Effort {
    const now = performance.now();
    const earned = ((now - this.updated) / 1000) * BEST_BYTES_PER_SECOND;
    this.allowance = Math.min(this.allowance + earned, BEST_BURST_BYTES);
    this.updated = now;
    const effort = affordable(size, this.allowance);
    this.allowance -= size * { best: 1, good: GOOD_COST, fast: 0 }[effort];
    return effort;
  }
}
