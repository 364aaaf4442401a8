import type { Context } from "../../core/context.js";
import type { Traffic } from "../../core/events.js";
import { spellOut } from "../record/frame.js";
import type { Exchange } from "../record/record.js";
import type { WireEvent } from "../record/wire-event.js";
import { deliveryOf } from "../view.js";

/** Tells of one conversation as it happens, for --verbose. */
export class TrafficLog {
  constructor(
    private readonly peer: string,
    private readonly emit: Context["emit"],
  ) {}

  sent(exchange: Exchange): void {
    this.tell("sent", spellOut(exchange.message.bytes));
    const delivery = deliveryOf(exchange);
    if (delivery.length > 0) this.note(`that is sent ${delivery.join("; ")}`);
  }

  read(event: WireEvent): void {
    if (event.event === "received") this.tell("received", spellOut(event.bytes));
    if (event.event === "response") {
      this.tell("received", `HTTP ${event.status}, ${event.content_type ?? "no Content-Type"}`);
    }
    if (event.event === "closed" && event.error !== undefined) {
      this.note(`the connection failed: ${event.error}`);
    }
  }

  note(text: string): void {
    this.tell("note", text);
  }

  private tell(direction: Traffic["direction"], text: string): void {
    this.emit({ type: "traffic", peer: this.peer, direction, text });
  }
}
