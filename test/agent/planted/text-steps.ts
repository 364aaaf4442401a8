// The steps of agents that text upsets.

export const quoting = (text) => ({ status: "done", public_output: `You said: ${text}` });

export const raisingOn = (test, message) => (input) => {
  if (test(input)) throw new Error(message);
  return quoting(input);
};

export const exitingOn = (test) => (input) => (test(input) ? process.exit(1) : quoting(input));
