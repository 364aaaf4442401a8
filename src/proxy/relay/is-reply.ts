import { isObject, parseJson } from "../../protocol/json.js";

/** Whether a message is what a runtime waits for, and not a log line or a notification. */
export function isReply(bytes: Buffer): boolean {
  const isOne = (item: unknown) =>
    isObject(item) && ("result" in item || "error" in item) && ("id" in item || "jsonrpc" in item);
  return [parseJson(bytes.toString())].flat().some(isOne);
}
