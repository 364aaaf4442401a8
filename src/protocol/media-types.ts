// The two media types of ECP over HTTP, as they appear in Content-Type and Accept.

const JSON_TYPE = "application/json";
const EVENT_STREAM_TYPE = "text/event-stream";

/** The type alone: in lower case, and without parameters such as a charset. */
function bareTypeOf(mediaType: string): string {
  return mediaType.replace(/;.*/s, "").trim().toLowerCase();
}

export function isJsonType(contentType = ""): boolean {
  return bareTypeOf(contentType) === JSON_TYPE;
}

export function isEventStreamType(contentType = ""): boolean {
  return bareTypeOf(contentType) === EVENT_STREAM_TYPE;
}

/** Whether an Accept header names both, as that of a runtime's POST must. */
export function acceptsBothTypes(accept = ""): boolean {
  const types = accept.split(",");
  return types.some(isJsonType) && types.some(isEventStreamType);
}
