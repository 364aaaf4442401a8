// vscode-jsonrpc routes each call to its method and turns results and exceptions into responses.
import {
  createMessageConnection,
  Disposable,
  Event,
  type DataCallback,
  type MessageReader,
  type MessageWriter,
  type RequestMessage,
  type ResponseMessage,
} from "vscode-jsonrpc/node";
import { invalidParams, methods } from "./agent.js";
import { isObject } from "./json.js";

const waiting = new Map<unknown, (response: ResponseMessage) => void>();
let deliver: DataCallback;
let lastTicket = 0;

const nothing = (): void => undefined;
const inMemory = { onError: Event.None, onClose: Event.None, dispose: nothing };
const reader: MessageReader = {
  ...inMemory,
  onPartialMessage: () => Disposable.create(nothing),
  listen(callback) {
    deliver = callback;
    return Disposable.create(nothing);
  },
};
const writer: MessageWriter = {
  ...inMemory,
  end: nothing,
  write(response: ResponseMessage) {
    waiting.get(response.id)?.(response);
    waiting.delete(response.id);
    return Promise.resolve();
  },
};

const connection = createMessageConnection(reader, writer);
for (const [name, method] of Object.entries(methods)) {
  connection.onRequest(name, (params: unknown) => {
    if (!isObject(params)) throw invalidParams("params must be an object");
    return method(params);
  });
}
connection.listen();

/**
 * The library gets a ticket in place of the caller's id, because it mixes up the ids 1 and "1" and
 * ignores null. It spreads an array into arguments, so the params travel as the only item of one.
 */
export function dispatch(method: string, params: unknown = {}): Promise<ResponseMessage> {
  lastTicket += 1;
  const request: RequestMessage = { jsonrpc: "2.0", id: lastTicket, method, params: [params] };
  return new Promise((resolve) => {
    waiting.set(request.id, resolve);
    deliver(request);
  });
}
