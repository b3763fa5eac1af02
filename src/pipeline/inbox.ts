import { Wakeup } from '../system/wakeup.ts';
import { stats } from '../telemetry/stats.ts';
import type { Delivery } from './contracts.ts';
import type { Dictionaries } from './dictionaries.ts';
import { messageOpener, type ReceivedMessage } from './open-message.ts';

export interface Letter extends Omit<Delivery, 'content'> {
  readonly message: ReceivedMessage;
}

/** Holds messages, still compressed, until the pump has room. Those who put them in bound their bytes. */
export class Inbox {
  /** Each with what withdraws it. */
  private readonly letters = new Map<Letter, () => void>();
  private readonly wakeup = new Wakeup();
  private closed = false;
  private failure: Error | undefined;

  constructor(private readonly dictionaries: Dictionaries) {}

  put(letter: Letter): void {
    if (this.closed) return letter.settle(false);
    const withdraw = (): void => {
      this.remove(letter);
      letter.settle(false);
    };
    this.letters.set(letter, withdraw);
    letter.abandon?.signal.addEventListener('abort', withdraw);
    this.wakeup.wake();
  }

  private remove(letter: Letter): void {
    letter.abandon?.signal.removeEventListener('abort', this.letters.get(letter)!);
    this.letters.delete(letter);
  }

  /** Ends the deliveries with this error. */
  fail(error: Error): void {
    this.failure = error;
    this.wakeup.wake();
  }

  async *deliveries(stop: AbortSignal): AsyncGenerator<Delivery> {
    try {
      while (!stop.aborted) {
        if (this.failure) throw this.failure;
        const [letter] = this.letters.keys();
        if (!letter) {
          await this.wakeup.sleep(stop);
          continue;
        }
        this.remove(letter);
        stats.lagSeconds = Math.max(0, Date.now() - (letter.message.published ?? Infinity) / 1000) / 1000;
        const open = await messageOpener(letter.message, this.dictionaries);
        yield { content: open(), abandon: letter.abandon, settle: letter.settle };
      }
    } finally {
      this.closed = true;
      for (const withdraw of this.letters.values()) withdraw();
    }
  }
}
