const MIB = 1024 * 1024;

/** The longest line or HTTP body that is read from an agent. */
export const MESSAGE_BYTES = 16 * MIB;
/** The largest report or audit record that is read from a runtime, and the largest file taken from a user. */
export const FILE_BYTES = 64 * MIB;

export const inMebibytes = (bytes: number): string => `${bytes / MIB} MiB`;
