const MIB = 1024 * 1024;

/** The longest line or HTTP body that is read from an agent. */
export const MESSAGE_BYTES = 16 * MIB;
/**
 * The largest report or audit record that is read from a runtime, and the largest file taken from a
 * user.
 */
export const FILE_BYTES = 64 * MIB;

export const inMebibytes = (bytes: number): string => `${bytes / MIB} MiB`;

/**
 * Parsing and judging cost memory for each value, so a message within the size limit can still be
 * too much.
 */
export const MESSAGE_VALUES = 2 ** 20;

/**
 * An agent must reply to a message up to this size and depth. Beyond them, it need only survive.
 */
export const ANSWERABLE = { bytes: 32 * 1024, depth: 200 };
/**
 * Stock parsers give up at 64 or 128 levels, so a message deeper than this may be refused with any
 * error.
 */
export const ORDINARY_DEPTH = 32;

/** An agent SHOULD exit this soon after its input ends. */
export const EXIT_WITHIN_MS = 2000;
